// The keyboard: buttons that declare aria-keyshortcuts first, then the timeline.
import { all, delegate, isShown } from "./dom.mjs";
import { timelineForKeys } from "./timeline.mjs";

const TIMELINE_KEYS = {
  " ": "play",
  ArrowLeft: "back",
  ArrowRight: "forward",
  ",": "back",
  ".": "forward",
  Home: "first",
  End: "last",
};

const closeMenus = (except) => all("details.menu[open]").forEach((menu) => menu !== except && (menu.open = false));
delegate("click", "body", (_, { target }) =>
  closeMenus(target.closest("button") ? null : target.closest("details.menu")),
);

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape" && document.querySelector("details.menu[open]")) {
    closeMenus();
    return;
  }
  const isOwnKey =
    target.matches("select, input[type=text], input[name][type=range], .table") ||
    (key === " " && target.matches("button, summary, input[type=checkbox]"));
  if (isOwnKey && !key.startsWith("Page")) return;
  const shortcut = all("[aria-keyshortcuts]").find(
    (button) => isShown(button) && button.ariaKeyShortcuts.split(" ").includes(key),
  );
  if (shortcut) shortcut.click();
  else if (key in TIMELINE_KEYS) timelineForKeys(target)?.commands[TIMELINE_KEYS[key]]();
  else return;
  event.preventDefault();
});
