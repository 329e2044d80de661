// The keyboard: buttons that declare aria-keyshortcuts first, then the timeline.

import { timelineForKeys } from "../canvas/player.mjs";
import { all, delegate, isShown } from "../state/dom.mjs";

const TIMELINE_KEYS = {
  " ": "play",
  ArrowLeft: "back",
  ArrowRight: "forward",
  ",": "back",
  ".": "forward",
  Home: "first",
  End: "last",
};

function closeMenus(except) {
  for (const menu of all("details.menu[open]").filter((each) => each !== except)) {
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}
delegate("click", "body", (_, { target }) =>
  closeMenus(target.closest("button") ? null : target.closest("details.menu")),
);

// Space presses a button that the keyboard has reached. After a click on one, it still means play.
let isFocusFromPointer = false;
addEventListener("pointerdown", () => (isFocusFromPointer = true), { capture: true });

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Tab" || key === "Enter") isFocusFromPointer = false;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape" && document.querySelector("details.menu[open]")) {
    closeMenus();
    return;
  }
  const isOwnKey =
    target.matches("select, input[type=text], input[name][type=range], .table") ||
    (key === " " && !isFocusFromPointer && target.matches("button, summary, input[type=checkbox]"));
  if (isOwnKey && !key.startsWith("Page")) return;
  const shortcut = all("[aria-keyshortcuts]").find(
    (button) => isShown(button) && button.ariaKeyShortcuts.split(" ").includes(key),
  );
  if (shortcut) shortcut.click();
  else if (key in TIMELINE_KEYS) timelineForKeys(target)?.commands[TIMELINE_KEYS[key]]();
  else return;
  event.preventDefault();
});
