// Draws the marks of components/ui/marks.py. A scene is { renderer, axes, position, theme, downloads, dragged }.
import { field, regions } from "./landscape/grids.mjs";

/** A mark's values at a position between frames. JSON has null for NaN. */
export function valuesAt(values, position, { jump, grow } = {}) {
  if (!Array.isArray(values[0]))
    return (grow ? values.slice(0, Math.round(position) + 1) : values).map((value) => value ?? NaN);
  const at = (frame) => values[Math.min(frame, values.length - 1)].map((value) => value ?? NaN);
  const [before, after, nearest] = [Math.floor, Math.ceil, Math.round].map((round) => at(round(position)));
  if (jump || before.length !== after.length) return nearest;
  return before.map((value, index) => {
    const between = value + (after[index] - value) * (position % 1);
    return Number.isNaN(between) ? nearest[index] : between;
  });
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

const KINDS = {
  field,
  regions,

  curve(mark, xs, ys, colour, { renderer, theme }) {
    renderer.paint(outline(mark, colour, theme), () => polyline(renderer, xs, ys));
  },

  circle(mark, [x], [y], colour, { renderer, theme, axes, position }) {
    const radius = valuesAt(mark.size, position, mark)[0] * Math.abs(axes.x.slope);
    if (radius > 0) renderer.paint(outline(mark, colour, theme), () => renderer.disc(x, y, radius));
  },

  ellipse(mark, [x], [y], colour, { renderer, theme, axes, position }) {
    const [a, b, c] = valuesAt(mark.size, position, mark);
    const angles = Array.from({ length: 65 }, (_, at) => (at * Math.PI) / 32);
    const xs = angles.map((angle) => x + axes.x.slope * (a * Math.cos(angle) + b * Math.sin(angle)));
    const ys = angles.map((angle) => y + axes.y.slope * (b * Math.cos(angle) + c * Math.sin(angle)));
    KINDS.curve(mark, xs, ys, colour, { renderer, theme });
  },

  pictures(mark, [left, right], [bottom, top], _, { renderer, downloads, position }) {
    const frames = downloads.get(mark.url);
    const at = Math.min(position, frames.length - 1);
    renderer.image(frames[Math.floor(at)], left, top, right - left, bottom - top);
    if (at % 1) renderer.image(frames[Math.ceil(at)], left, top, right - left, bottom - top, at % 1);
  },

  handle(mark, [across], [up], colour, { renderer, theme, axes, dragged }) {
    const [x, y] = dragged?.place ? [axes.x.toPixel(dragged.place[0]), axes.y.toPixel(dragged.place[1])] : [across, up];
    const [style, radius] = [{ stroke: colour, width: 2 * theme.scale }, 7 * theme.scale];
    const knob = mark.y.length ? y : axes.y.offset + radius + 2;
    if (!mark.y.length) renderer.paint(style, () => polyline(renderer, [x, x], [knob, axes.y.offset + axes.y.length]));
    if (Number.isFinite(x)) renderer.paint({ ...style, fill: theme.paper }, () => renderer.disc(x, knob, radius));
  },

  arrows(mark, xs, ys, colour, { renderer, theme }) {
    renderer.paint(outline(mark, colour, theme), () => {
      for (let tip = 1; tip < xs.length; tip += 2) {
        const [x, y, dx, dy] = [xs[tip], ys[tip], xs[tip] - xs[tip - 1], ys[tip] - ys[tip - 1]];
        const head = Math.min(0.4, (9 * theme.scale) / Math.hypot(dx, dy));
        polyline(renderer, [x - dx, x], [y - dy, y]);
        polyline(
          renderer,
          [x - head * (dx + dy / 2), x, x - head * (dx - dy / 2)],
          [y - head * (dy - dx / 2), y, y - head * (dy + dx / 2)],
        );
      }
    });
  },

  dots(mark, xs, ys, colour, { renderer, theme, position }) {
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

  labels(mark, xs, ys, _, { renderer, theme }) {
    const style = { ...theme, size: 15 * theme.scale, offset: 9 * theme.scale };
    xs.forEach((x, index) => Number.isNaN(x) || renderer.text(x, ys[index], mark.texts[index], style));
  },

  curtain(_, [left], __, ___, { renderer, axes, theme }) {
    const right = axes.x.offset + axes.x.length;
    renderer.paint({ fill: theme.paper }, () => {
      for (const { offset: top, length } of axes.storeys())
        polyline(renderer, [left, right, right, left], [top, top, top + length, top + length]);
    });
  },

  cursor(_, [x], __, colour, { renderer, axes }) {
    renderer.paint({ stroke: colour, width: 1.5, opacity: 0.7 }, () => {
      for (const { offset, length } of axes.storeys()) polyline(renderer, [x, x], [offset, offset + length]);
    });
  },
};

export function drawMark(mark, scene) {
  const { renderer, axes, position, theme } = scene;
  const xs = valuesAt(mark.x, position, mark).map(axes.x.toPixel);
  const ys = valuesAt(mark.y, position, mark).map(axes.y.toPixel);
  const draw = () => KINDS[mark.kind](mark, xs, ys, mark.colour === "ink" ? theme.ink : mark.colour, scene);
  if (mark.kind === "cursor" || mark.kind === "curtain") draw();
  else renderer.clipped(axes, draw);
}
