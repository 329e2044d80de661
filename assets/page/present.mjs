// Present and the browser's full screen begin and end together. Only a click can start full screen, not a link.
import { delegate } from "../state/dom.mjs";
import { change, textOf } from "../state/settings.mjs";

const isPresenting = () => textOf("present") === "1";

// A phone or a frame may have no full screen, or refuse it. Present then fills the window.
delegate("click", "#present, #full-screen", () => document.documentElement.requestFullscreen?.().catch(() => {}));

// The browser keeps the Escape that leaves full screen to itself.
document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement && isPresenting()) change({ present: null });
});

let wasPresenting = false;

export function showPresenting() {
  if (wasPresenting && !isPresenting() && document.fullscreenElement) document.exitFullscreen();
  wasPresenting = isPresenting();
  document.getElementById("full-screen")?.classList.toggle("unavailable", !document.fullscreenEnabled);
}
