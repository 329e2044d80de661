// The boxes in which clusters are named. All the names are one setting, by key (components/analysis/names.py).
import { all, assign, delegate } from "../state/dom.mjs";
import { change, textOf } from "../state/settings.mjs";

const BOX = "input[data-rename]";
/** Names of clusters that are no longer shown are kept, in case they come back, but not without end. */
const MOST_KEPT = 100;

const names = () => new URLSearchParams(textOf("names"));

export function showNames() {
  const boxes = all(BOX).filter(({ dataset }) => !dataset.typing);
  if (!boxes.length) return;
  const [typed, matched] = [names(), JSON.parse(document.getElementById("names").value)];
  for (const box of boxes) assign(box, { value: typed.get(box.dataset.rename) ?? matched[box.dataset.rename] ?? "" });
}

delegate("input", BOX, (box) => (box.dataset.typing = "1"));
delegate("focusout", BOX, (box) => delete box.dataset.typing);
delegate("change", BOX, (box) => {
  const others = [...names()].filter(([key]) => key !== box.dataset.rename);
  const kept = [...others, [box.dataset.rename, box.value.trim()]].slice(-MOST_KEPT);
  delete box.dataset.typing;
  change({ names: String(new URLSearchParams(kept)) }, box);
});
