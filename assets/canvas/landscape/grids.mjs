// The marks that are grids: a field of heights, and regions.
import { remembered } from "../memory.mjs";
import { borders, contours } from "./outlines.mjs";

const LEVELS = Array.from({ length: 10 }, (_, level) => (255 * (level + 1)) / 11);

function between(before, after, part) {
  const values = new Float32Array(before.length);
  for (let node = 0; node < values.length; node++) values[node] = before[node] + (after[node] - before[node]) * part;
  return values;
}

/** A mark's grid at the scene's position: between two frames for a field, and the nearest frame for regions. */
export function gridOf(mark, { downloads, position }) {
  const [bytes, [width, height]] = [downloads.get(mark.url), mark.shape];
  const size = width * height;
  const at = Math.min(mark.kind === "field" ? position : Math.round(position), bytes.length / size - 1);
  return remembered(mark, "grid", at, () => {
    const [before, after] = [Math.floor(at), Math.ceil(at)].map((frame) =>
      bytes.subarray(frame * size, (frame + 1) * size),
    );
    const values = between(before, after, at % 1);
    return { values, width, height };
  });
}

/** `xs` and `ys` are the pixels of the grid's first and last nodes. */
function trace(renderer, rings, [left, right], [bottom, top], { width, height }) {
  const [across, up] = [(right - left) / (width - 1), (top - bottom) / (height - 1)];
  for (const { xs, ys } of rings) {
    renderer.moveTo(left + across * xs.at(-1), bottom + up * ys.at(-1));
    for (let at = 0; at < xs.length; at++) renderer.lineTo(left + across * xs[at], bottom + up * ys[at]);
  }
}

export function field(mark, scene) {
  const { xs, ys, colour, renderer, theme } = scene;
  const grid = gridOf(mark, scene);
  const [stroke, opacity] = mark.lines ? [theme.ink, 0.45] : [colour, 0.22];
  const fill = mark.fill ? { fill: colour, fillOpacity: mark.fill / opacity } : {};
  const style = { ...fill, stroke, opacity, width: 0.8 * theme.scale };
  for (const rings of remembered(mark, "outlines", grid, () => contours(grid, LEVELS)))
    if (rings.length) renderer.paint(style, () => trace(renderer, rings, xs, ys, grid));
}

export function regions(mark, scene) {
  const { xs, ys, colour: colours, renderer, theme } = scene;
  const grid = gridOf(mark, scene);
  remembered(mark, "outlines", grid, () => borders(grid, colours.length)).forEach((rings, code) => {
    const style = { fill: colours[code], fillOpacity: 0.3, stroke: colours[code], width: theme.scale, opacity: 0.5 };
    if (rings.length) renderer.paint(style, () => trace(renderer, rings, xs, ys, grid));
  });
}
