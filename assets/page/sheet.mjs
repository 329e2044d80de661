// Charts laid out on white, with their titles and legend. Plotly's own export would leave out the canvas.
import { axesOf } from "../canvas/axes.mjs";
import { SvgRenderer, svgElement } from "../canvas/renderers.mjs";
import { create } from "../state/dom.mjs";
import { legend } from "./legend.mjs";

const TITLE_HEIGHT = 44;
const PAPER = { ink: "#1b2430", paper: "#ffffff" };

export const titleOf = ({ script, chart }) =>
  script?.title ?? chart.closest(".card")?.querySelector("h3")?.textContent ?? chart.ariaLabel;

/** Draws a chart's marks at a position of its timeline, and its title above them. */
export function paintCell(renderer, overlay, position) {
  if (overlay.script) overlay.paint(renderer, position, { ...overlay.theme, ...PAPER });
  [titleOf(overlay), overlay.timeline?.frames.names[Math.round(position)] ?? ""].forEach((text, line) =>
    renderer.text(Math.max(axesOf(overlay.plot).x.offset, 16), 18 * line - 20, text, { ...PAPER, size: 13 }),
  );
}

/** An SVG with a cell for each chart at each of `frames`. With `isBlank`, the cells are left for `paintCell`. */
export async function sheetOf(overlays, frames, isBlank = false) {
  const sizes = overlays.map(({ plot }) => axesOf(plot));
  const [width, height] = ["width", "height"].map((side) => Math.max(...sizes.map((size) => size[side])));
  // Nothing is awaited until everything has been read from the page, which a reply may change meanwhile.
  const backdrops = overlays.map(({ plot }, at) =>
    window.Plotly.toImage(plot, {
      format: "svg",
      width: sizes[at].width,
      height: sizes[at].height,
      imageDataOnly: true,
    }),
  );
  // Two runs over several steps get a row each.
  const count = overlays.length * frames.length;
  const columns = overlays.length > 1 && frames.length > 1 ? frames.length : Math.min(2, count);
  const cells = overlays
    .flatMap((overlay, at) => frames.map((frame) => ({ overlay, frame, backdrop: backdrops[at] })))
    .map((cell, index) => ({
      ...cell,
      left: (index % columns) * width,
      top: Math.floor(index / columns) * (height + TITLE_HEIGHT) + TITLE_HEIGHT,
    }));
  const bottom = cells.at(-1).top + height;
  const last = overlays.at(-1);
  const key = legend(last.chart, columns * width, PAPER.ink, overlays.length > 1 && `Legend of ${titleOf(last)}`);
  const size = { width: columns * width, height: bottom + key.height };
  const sheet = svgElement(
    "svg",
    size,
    svgElement("rect", { ...size, fill: PAPER.paper }),
    svgElement("g", { transform: `translate(0 ${bottom})` }, key.group),
  );
  const drawing = cells.map(async ({ overlay, frame, backdrop, left, top }) => {
    const cell = sheet.appendChild(svgElement("g", { transform: `translate(${left} ${top})` }));
    if (!isBlank) paintCell(new SvgRenderer(cell), overlay, frame);
    cell.prepend(new DOMParser().parseFromString(await backdrop, "image/svg+xml").documentElement);
  });
  await Promise.all(drawing);
  return { ...size, cells, blob: new Blob([new XMLSerializer().serializeToString(sheet)], { type: "image/svg+xml" }) };
}

/** A canvas with the sheet on it, enlarged by `scale`. Its sides are even, as video needs. */
export async function canvasOf({ width, height, blob }, scale) {
  const image = create("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const even = (side) => 2 * Math.round((scale * side) / 2);
  const canvas = create("canvas", { width: even(width), height: even(height) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas;
}

export const asPng = (canvas) => new Promise((resolve) => canvas.toBlob(resolve));
