// Makes the MathML of a lesson's formulas, which components/lessons/markdown.py describes.
import { all } from "../state/dom.mjs";

const drawn = new WeakMap();

function mathml([tag, attributes, ...children]) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => (Array.isArray(child) ? mathml(child) : child)));
  return element;
}

export function showFormulas() {
  for (const host of all("[data-formula]").filter((each) => drawn.get(each) !== each.dataset.formula)) {
    drawn.set(host, host.dataset.formula);
    host.replaceChildren(mathml(JSON.parse(host.dataset.formula)));
  }
}
