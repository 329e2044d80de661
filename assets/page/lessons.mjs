// Turns a lesson's stops here rather than on the server, so that quick presses of a clicker all count.
import { assign, onAction } from "../state/dom.mjs";
import { stopOf } from "../state/places.mjs";
import { textOf, visit } from "../state/settings.mjs";
import { state } from "../state/store.mjs";

const stopAfter = (by) => Number(textOf("stop")) + by;
const exists = (stop) => Boolean(stopOf(state.config, { lesson: textOf("lesson"), stop }));

onAction("turn-lesson", ({ dataset }) => {
  const stop = stopAfter(Number(dataset.by));
  if (!exists(stop)) return;
  visit({ lesson: textOf("lesson"), stop });
  scrollTo(0, 0);
});

function followingLesson() {
  const names = Object.keys(state.config.lessons);
  return names[names.indexOf(textOf("lesson")) + 1];
}

// It has no key, so that one press too many of a clicker stays on the takeaway.
onAction("next-lesson", () => {
  visit({ lesson: followingLesson() });
  scrollTo(0, 0);
});

// The stage gives up the height that the lesson's words take.
const heightOfWords = new ResizeObserver(([{ target }]) =>
  requestAnimationFrame(() => target.parentElement.style.setProperty("--above", `${target.offsetHeight}px`)),
);

export function showLesson() {
  heightOfWords.observe(document.getElementById("lesson"));
  document.documentElement.classList.toggle("panel-first", textOf("focus") !== "");
  assign(document.documentElement.dataset, { focus: textOf("focus") });
  const leadsOn = exists(stopAfter(0)) && !exists(stopAfter(1)) && Boolean(followingLesson());
  assign(document.getElementById("next-lesson"), { hidden: !leadsOn });
  const isPresenting = textOf("present") === "1";
  for (const [id, by, pageKey, arrow] of [
    ["lesson-back", -1, "PageUp", "ArrowLeft"],
    ["lesson-next", 1, "PageDown", "ArrowRight"],
  ]) {
    // A disabled button would drop the keyboard's focus.
    const ariaKeyShortcuts = isPresenting ? `${pageKey} ${arrow}` : pageKey;
    assign(document.getElementById(id), { ariaDisabled: !exists(stopAfter(by)), ariaKeyShortcuts });
  }
}
