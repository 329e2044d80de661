// The marks that are grids: a field of heights, and regions.
import { borders, contour } from "./outlines.mjs";

const LEVELS = Array.from({ length: 10 }, (_, level) => (255 * (level + 1)) / 11);

const latest = new WeakMap();

/** What `make` gives for a mark, kept until `key` changes. */
export function remembered(mark, name, key, make) {
  const held = latest.get(mark) ?? latest.set(mark, {}).get(mark);
  if (held[name]?.key !== key) held[name] = { key, value: make() };
  return held[name].value;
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
    const values =
      at % 1 ? new Float32Array(before).map((value, node) => value + (after[node] - value) * (at % 1)) : before;
    return { values, width, height, frame: at };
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

export function field(mark, xs, ys, colour, scene) {
  const { renderer, theme } = scene;
  const grid = gridOf(mark, scene);
  const [stroke, opacity] = mark.lines ? [theme.ink, 0.45] : [colour, 0.22];
  const fill = mark.fill ? { fill: colour, fillOpacity: mark.fill / opacity } : {};
  const style = { ...fill, stroke, opacity, width: 0.8 * theme.scale };
  for (const rings of remembered(mark, "outlines", grid, () => LEVELS.map((level) => contour(grid, level))))
    if (rings.length) renderer.paint(style, () => trace(renderer, rings, xs, ys, grid));
}

export function regions(mark, xs, ys, colours, scene) {
  const { renderer, theme } = scene;
  const grid = gridOf(mark, scene);
  remembered(mark, "outlines", grid, () => borders(grid, colours.length)).forEach((rings, code) => {
    const style = { fill: colours[code], fillOpacity: 0.3, stroke: colours[code], width: theme.scale, opacity: 0.5 };
    if (rings.length) renderer.paint(style, () => trace(renderer, rings, xs, ys, grid));
  });
}
