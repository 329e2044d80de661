// Draws the marks of components/ui/marks.py. A scene is { renderer, axes, position, theme, downloads, dragged }.
import { create } from "../state/dom.mjs";
import { field, gridOf, regions } from "./landscape/grids.mjs";
import { remembered } from "./memory.mjs";

/** Roughly, as a share of the size of the type. */
const LETTER_WIDTH = 0.62;

/** A mark's values at a position between frames. JSON has null for NaN. */
function valuesAt(values, position, { jump, grow } = {}) {
  if (!Array.isArray(values[0]))
    return (grow ? values.slice(0, Math.round(position) + 1) : values).map((value) => value ?? NaN);
  const frameAt = (round) => values[Math.min(round(position), values.length - 1)];
  const [before, after, nearest] = [Math.floor, Math.ceil, Math.round].map(frameAt);
  const glides = !jump && before.length === after.length;
  return nearest.map((value, index) =>
    glides && before[index] !== null && after[index] !== null
      ? before[index] + (after[index] - before[index]) * (position % 1)
      : (value ?? NaN),
  );
}

function outline(mark, colour, { scale }) {
  const { width = 2, dashed, opacity, fill } = mark;
  return {
    stroke: width ? colour : undefined,
    width: width * scale,
    dashed,
    opacity,
    fill: fill ? colour : undefined,
    fillOpacity: fill,
  };
}

function polyline(renderer, xs, ys) {
  let isDown = false;
  xs.forEach((x, index) => {
    const isDefined = Number.isFinite(x + ys[index]);
    if (isDefined) renderer[isDown ? "lineTo" : "moveTo"](x, ys[index]);
    isDown = isDefined;
  });
}

/** Two frames are blended before they are enlarged, which is the costly part. */
function pictureAt(frames, position) {
  const at = Math.min(position, frames.length - 1);
  if (at % 1 === 0) return frames[at];
  const { width, height } = frames[0];
  const context = remembered(frames, "blend", null, () => create("canvas", { width, height }).getContext("2d"));
  context.clearRect(0, 0, width, height);
  Object.assign(context, { globalAlpha: 1 }).drawImage(frames[Math.floor(at)], 0, 0);
  Object.assign(context, { globalAlpha: at % 1 }).drawImage(frames[Math.ceil(at)], 0, 0);
  return context.canvas;
}

/** Each is given the mark, and the scene with the mark's `colour` and the pixels `xs` and `ys` of its vertices. */
const KINDS = {
  field,
  regions,

  starts({ points }, scene) {
    if (scene.position > 0) points.drawDots("starts", scene, 0, points.coloursAt(scene.position));
  },

  trails: ({ points }, scene) => points.drawTrails(scene),

  points({ points }, scene) {
    points.drawDots("points", scene, scene.position, points.coloursAt(scene.position));
  },

  curve(mark, { xs, ys, colour, renderer, theme }) {
    renderer.paint(outline(mark, colour, theme), () => polyline(renderer, xs, ys));
  },

  circle(mark, { xs: [x], ys: [y], colour, renderer, theme, axes, position }) {
    const radius = valuesAt(mark.size, position, mark)[0] * Math.abs(axes.x.slope);
    if (radius > 0) renderer.paint(outline(mark, colour, theme), () => renderer.disc(x, y, radius));
  },

  ellipse(mark, { xs: [x], ys: [y], colour, renderer, theme, axes, position }) {
    const [a, b, c] = valuesAt(mark.size, position, mark);
    const angles = Array.from({ length: 65 }, (_, at) => (at * Math.PI) / 32);
    const xs = angles.map((angle) => x + axes.x.slope * (a * Math.cos(angle) + b * Math.sin(angle)));
    const ys = angles.map((angle) => y + axes.y.slope * (b * Math.cos(angle) + c * Math.sin(angle)));
    KINDS.curve(mark, { xs, ys, colour, renderer, theme });
  },

  pictures(mark, { xs: [left, right], ys: [bottom, top], renderer, downloads, position }) {
    renderer.image(pictureAt(downloads.get(mark.url), position), left, top, right - left, bottom - top);
  },

  handle(mark, { xs: [across], ys: [up], colour, renderer, theme, axes, dragged }) {
    const [x, y] = dragged?.place ? [axes.x.toPixel(dragged.place[0]), axes.y.toPixel(dragged.place[1])] : [across, up];
    const [style, radius] = [{ stroke: colour, width: 2 * theme.scale }, 7 * theme.scale];
    const knob = mark.y.length ? y : axes.y.offset + radius + 2;
    if (!mark.y.length) renderer.paint(style, () => polyline(renderer, [x, x], [knob, axes.y.offset + axes.y.length]));
    if (Number.isFinite(x)) renderer.paint({ ...style, fill: theme.paper }, () => renderer.disc(x, knob, radius));
  },

  arrows(mark, { xs, ys, colour, renderer, theme }) {
    renderer.paint(outline(mark, colour, theme), () => {
      for (let tip = 1; tip < xs.length; tip += 2) {
        const [x, y] = [xs[tip], ys[tip]];
        const [dx, dy] = [x - xs[tip - 1], y - ys[tip - 1]];
        const head = Math.min(0.4, (9 * theme.scale) / Math.sqrt(dx * dx + dy * dy));
        if (!Number.isFinite(dx + dy)) continue;
        renderer.moveTo(x - dx, y - dy);
        renderer.lineTo(x, y);
        renderer.moveTo(x - head * (dx + dy / 2), y - head * (dy - dx / 2));
        renderer.lineTo(x, y);
        renderer.lineTo(x - head * (dx - dy / 2), y - head * (dy + dx / 2));
      }
    });
  },

  dots(mark, { xs, ys, colour, renderer, theme, position }) {
    const sizes = Array.isArray(mark.size) && valuesAt(mark.size, position, mark);
    const trace = (index) => {
      const [x, y, r] = [xs[index], ys[index], (sizes ? sizes[index] : mark.size) * theme.scale];
      if (mark.symbol === "diamond") polyline(renderer, [x - r, x, x + r, x, x - r], [y, y - r, y, y + r, y]);
      else if (Number.isFinite(x + y + r)) renderer.disc(x, y, r);
    };
    const style = (fill) =>
      mark.symbol === "ring"
        ? outline({ width: 1.5, ...mark }, fill, theme)
        : { fill, stroke: mark.outline ? theme.ink : undefined, width: 1.5 * theme.scale, opacity: mark.opacity };
    if (Array.isArray(colour) || mark.outline) {
      xs.forEach((_, index) =>
        renderer.paint(style(Array.isArray(colour) ? colour[index] : colour), () => trace(index)),
      );
    } else renderer.paint(style(colour), () => xs.forEach((_, index) => trace(index)));
  },

  /** One that would cover an earlier one is left out. */
  labels(mark, { xs, ys, renderer, theme }) {
    const style = { ...theme, size: 15 * theme.scale, offset: 9 * theme.scale };
    const boxes = [];
    xs.forEach((x, index) => {
      const [left, foot] = (renderer.surface ? renderer.surface.project(x, ys[index]) : [x, ys[index]]) ?? [NaN];
      const right = left + LETTER_WIDTH * style.size * mark.texts[index].length;
      const covers = (box) => left < box.right && box.left < right && Math.abs(foot - box.foot) < 0.8 * style.size;
      if (Number.isNaN(left) || boxes.some(covers)) return;
      boxes.push({ left, right, foot });
      renderer.text(x, ys[index], mark.texts[index], style);
    });
  },

  curtain(_, { xs: [left], renderer, axes, theme }) {
    const right = axes.x.offset + axes.x.length;
    renderer.paint({ fill: theme.paper }, () => {
      for (const { offset: top, length } of axes.storeys())
        polyline(renderer, [left, right, right, left], [top, top, top + length, top + length]);
    });
  },

  cursor(_, { xs: [x], colour, renderer, axes }) {
    renderer.paint({ stroke: colour, width: 1.5, opacity: 0.7 }, () => {
      for (const { offset, length } of axes.storeys()) polyline(renderer, [x, x], [offset, offset + length]);
    });
  },
};

/** What a mark's picture depends on, besides the mark itself, the axes and the theme. */
export function momentOf(mark, scene) {
  const { kind, x, y, size, grow, points } = mark;
  const { position, dragged } = scene;
  if (kind === "field" || kind === "regions") return gridOf(mark, scene);
  if (kind === "handle") return dragged?.place;
  if (kind === "starts") return position > 0 && points.coloursAt(position);
  if (points || grow || kind === "pictures") return position;
  const frames = [x, y, size].map((values) => (Array.isArray(values?.[0]) ? values.length : 1));
  return Math.min(position, Math.max(...frames) - 1);
}

export function drawMark(mark, scene) {
  const { renderer, axes, position, theme } = scene;
  const xs = valuesAt(mark.x ?? [], position, mark).map(axes.x.toPixel);
  const ys = valuesAt(mark.y ?? [], position, mark).map(axes.y.toPixel);
  const colour = mark.colour === "ink" ? theme.ink : mark.colour;
  const draw = () => KINDS[mark.kind](mark, { ...scene, xs, ys, colour });
  if (mark.kind === "cursor" || mark.kind === "curtain") draw();
  else renderer.clipped(axes, draw);
}
