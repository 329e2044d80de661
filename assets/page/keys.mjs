// The keyboard: buttons that declare aria-keyshortcuts first, then the timeline.

import { timelineForKeys } from "../canvas/player.mjs";
import { all, delegate, isShown } from "../state/dom.mjs";
import { textOf } from "../state/settings.mjs";
import { state } from "../state/store.mjs";

const TIMELINE_KEYS = {
  " ": "play",
  ArrowLeft: "back",
  ArrowRight: "forward",
  ",": "back",
  ".": "forward",
  Home: "first",
  End: "last",
};
/** What a clicker sends. Outside Present they scroll the page. */
const CLICKER_KEYS = { PageUp: "back", PageDown: "forward" };

function closeMenus(except) {
  for (const menu of all("details.menu[open]").filter((each) => each !== except)) {
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}
delegate("click", "body", (_, { target }) =>
  closeMenus(target.closest("button") ? null : target.closest("details.menu")),
);

let isFocusFromPointer = false;
addEventListener("pointerdown", () => (isFocusFromPointer = true), { capture: true });

/** Whether the key is for the control that has the focus. A control that was only clicked leaves more to the page. */
function isControlsKey({ key, target }, isPresenting) {
  if (key in CLICKER_KEYS) return false;
  if (target.matches("input[name][type=range]")) return key !== " " && !(isPresenting && isFocusFromPointer);
  if (target.matches("button, summary, input[type=checkbox]")) return key === " " && !isFocusFromPointer;
  return target.matches("select, input[type=text], .table");
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Tab" || key === "Enter") isFocusFromPointer = false;
  if (!state || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape" && document.querySelector("details.menu[open]")) {
    closeMenus();
    return;
  }
  const isPresenting = textOf("present") === "1";
  if (isControlsKey(event, isPresenting)) return;
  const command = TIMELINE_KEYS[key] ?? (isPresenting && CLICKER_KEYS[key]);
  const shortcut = all("[aria-keyshortcuts]").find(
    (button) => isShown(button) && button.ariaKeyShortcuts.split(" ").includes(key),
  );
  if (shortcut) shortcut.click();
  else if (command) timelineForKeys(target)?.commands[command]();
  else return;
  event.preventDefault();
});
