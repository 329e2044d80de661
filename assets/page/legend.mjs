// A chart's legend, copied from the page into an exported picture.
import { svgElement } from "../canvas/renderers.mjs";
import { all, create, isShown } from "../state/dom.mjs";

const FONT = { "font-family": "system-ui, sans-serif", "font-size": 13 };
const [MARGIN, LINE, GAP, SYMBOL] = [16, 20, 14, 18];

/** The shapes of `charts.swatch`, about a centre. */
const SHAPES = {
  dot: (colour) => svgElement("circle", { r: 5, fill: colour }),
  ring: (colour) => svgElement("circle", { r: 5, fill: "none", stroke: colour, "stroke-width": 2 }),
  diamond: (colour) => svgElement("path", { d: "M-6 0L0-6L6 0L0 6Z", fill: colour }),
  line: (colour) => svgElement("path", { d: "M-7 0h14", stroke: colour, "stroke-width": 2 }),
  dashed: (colour) =>
    svgElement("path", { d: "M-7 0h14", stroke: colour, "stroke-width": 2, "stroke-dasharray": "5 4" }),
  band: (colour) => svgElement("path", { d: "M-7-6h14v12h-14Z", fill: colour }),
};

function entriesOf(element) {
  if (!isShown(element) || element.matches(".gesture")) return [];
  if (element.querySelector(".swatch")) return [...element.children].flatMap(entriesOf);
  return [{ text: element.textContent.trim(), symbol: element.querySelector("i") }];
}

/** Each row of the legend begins a line, and wraps at `width`. `title` says which run it describes. */
export function legend(chart, width, ink, title) {
  const ruler = create("canvas").getContext("2d");
  ruler.font = `${FONT["font-size"]}px ${FONT["font-family"]}`;
  const rows = all(".legend-row", chart.closest(".card, .scores, .stage") ?? chart).map(entriesOf);
  const group = svgElement("g", { class: "legend", ...FONT });
  let y = 0;
  for (const entries of [...(title ? [[{ text: title }]] : []), ...rows.filter(({ length }) => length)]) {
    let x = width;
    for (const { text, symbol } of entries) {
      const indent = symbol ? SYMBOL : 0;
      const length = indent + ruler.measureText(text).width;
      if (x + length > width - MARGIN) [x, y] = [MARGIN, y + LINE];
      if (symbol) {
        const { color } = symbol.style;
        const shape = (SHAPES[symbol.className] ?? SHAPES.dot)(color.startsWith("var") ? ink : color);
        group.append(svgElement("g", { transform: `translate(${x + 7} ${y - 4})` }, shape));
      }
      group.append(svgElement("text", { x: x + indent, y, fill: ink }, text));
      x += length + GAP;
    }
  }
  return { group, height: y + LINE / 2 };
}
