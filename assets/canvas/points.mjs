// The moving points, whose paths come as binary: where they start, their trails, and where they are.
import { clamp } from "../state/dom.mjs";
import { remembered } from "./memory.mjs";
import { StampSheet } from "./stamps.mjs";

const MOST_TRAILS = 600;
const GOLDEN_RATIO = 1.618033988749895;
const STYLES = { starts: { size: 0.8, opacity: 0.42 }, points: { size: 1, opacity: 0.9 } };

/** The indices of about `most` of `count` points. Every n-th would miss a whole cluster of a table whose rows alternate. */
function sample(count, most) {
  const indices = [];
  for (let index = 0; index < count; index++) if ((index * GOLDEN_RATIO) % 1 < most / count) indices.push(index);
  return Int32Array.from(indices);
}

function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export class Points {
  constructor(mark, buffer) {
    this.mark = mark;
    this.colourings = [mark.colours].flat().map(decoded);
    const count = (this.count = this.colourings[0].length);
    this.rows = new Uint32Array(buffer, 0, count);
    this.paths = new Float32Array(buffer, 4 * count);
    this.last = this.paths.length / (2 * count) - 1;
    /** What is drawn, from the bottom up, as marks. */
    this.parts = [
      ...(mark.paths ? [{ kind: "starts" }, { kind: "trails", when: "trails" }] : []),
      { kind: "points" },
    ].map((part) => ({ ...part, points: this }));
  }

  coloursAt(position) {
    return this.colourings[Math.min(Math.round(position), this.colourings.length - 1)];
  }

  /** The pixels of the points with these indices. They are valid until the next call with this `name`. */
  pixelsAt(name, indices, axes, position) {
    const { paths, count, mark } = this;
    const at = Math.min(position, this.last);
    const part = at % 1;
    const pixels = remembered(this, `${name} pixels`, indices, () =>
      [0, 1].map(() => new Float32Array(indices.length)),
    );
    [axes.x, axes.y].forEach((scale, column) => {
      const [before, after] = [Math.floor(at), Math.ceil(at)].map((frame) => (2 * frame + column) * count);
      const [zero, slope, own] = [scale.toPixel(mark.origin[column]), scale.slope, pixels[column]];
      for (let place = 0; place < indices.length; place++) {
        const from = paths[before + indices[place]];
        own[place] = zero + slope * (from + (paths[after + indices[place]] - from) * part);
      }
    });
    return pixels;
  }

  sample(most = this.count) {
    return remembered(this, `sample of ${most}`, most, () => sample(this.count, most));
  }

  /** The "starts" or the "points". */
  drawDots(name, { renderer, axes, theme }, position, colours) {
    const indices = this.sample(renderer.mostPoints);
    const { size, opacity } = STYLES[name];
    const radius = size * clamp(24 / indices.length ** 0.3, 0.8, 4.5) * theme.scale;
    const { palette } = this.mark;
    const dots = remembered(this, name, [axes.key, position, radius, indices, colours], () => {
      const [xs, ys] = this.pixelsAt(name, indices, axes, position);
      const codes = indices.length < this.count ? indices.map((index) => colours[index]) : colours;
      const sheet = remembered(this, `${name} sheet`, palette, () => new StampSheet(palette));
      return { xs, ys, codes, palette, radius, opacity, sheet };
    });
    renderer.dots(dots);
  }

  /** By colour, the points that have a trail. Each colour has at least one. */
  trailed(colours) {
    return remembered(this, "trailed", colours, () => {
      const byColour = this.mark.palette.map(() => []);
      for (const index of this.sample(MOST_TRAILS)) byColour[colours[index]].push(index);
      return byColour.map((indices, code) =>
        indices.length ? indices : [colours.indexOf(code)].filter((at) => at >= 0),
      );
    });
  }

  drawTrails({ renderer, axes, position, theme }) {
    const { paths, count, mark } = this;
    const at = Math.min(position, this.last);
    const [x0, y0] = [axes.x.toPixel(mark.origin[0]), axes.y.toPixel(mark.origin[1])];
    const trace = (index) => {
      let x = x0 + axes.x.slope * paths[index];
      let y = y0 + axes.y.slope * paths[count + index];
      renderer.moveTo(x, y);
      for (let frame = 1; frame <= Math.ceil(at); frame++) {
        const part = Math.min(1, at - frame + 1);
        const dx = part * (x0 + axes.x.slope * paths[2 * frame * count + index] - x);
        const dy = part * (y0 + axes.y.slope * paths[(2 * frame + 1) * count + index] - y);
        if (Math.abs(dx) + Math.abs(dy) > 3) renderer.lineTo((x += dx), (y += dy));
      }
    };
    this.trailed(this.coloursAt(position)).forEach((indices, code) => {
      const style = { stroke: mark.palette[code], width: theme.scale, opacity: 0.3 };
      if (indices.length) renderer.paint(style, () => indices.forEach(trace));
    });
  }

  /** The row nearest to a pixel, where it is now or else where it started, within `reach` pixels. */
  find(axes, position, x, y, reach) {
    for (const at of this.mark.paths ? [position, 0] : [position]) {
      const [xs, ys] = this.pixelsAt("found", this.sample(), axes, at);
      let [best, least] = [-1, reach ** 2];
      for (let index = 0; index < this.count; index++) {
        const squared = (xs[index] - x) ** 2 + (ys[index] - y) ** 2;
        if (squared < least) [best, least] = [index, squared];
      }
      if (best >= 0) return this.rows[best];
    }
    return null;
  }
}
