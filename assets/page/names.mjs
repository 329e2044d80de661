// The boxes in which clusters are named. All the names are one setting, by key (components/analysis/names.py).
import { all, assign, delegate } from "../state/dom.mjs";
import { change, textOf } from "../state/settings.mjs";

const BOX = "input[data-rename]";
/** Names of clusters that are no longer shown are kept, in case they come back, but not without end. */
const MOST_KEPT = 100;

const names = () => new URLSearchParams(textOf("names"));

export function showNames() {
  for (const box of all(BOX).filter(({ dataset }) => !dataset.typing))
    assign(box, { value: names().get(box.dataset.rename) ?? box.dataset.saved });
}

delegate("input", BOX, (box) => (box.dataset.typing = "1"));
delegate("focusout", BOX, (box) => delete box.dataset.typing);
delegate("change", BOX, (box) => {
  const others = [...names()].filter(([key]) => key !== box.dataset.rename);
  const kept = [...others, [box.dataset.rename, box.value.trim()]].slice(-MOST_KEPT);
  delete box.dataset.typing;
  change({ names: String(new URLSearchParams(kept)) }, box);
});
