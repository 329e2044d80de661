// The moving points: their paths as binary, drawn as shapes when few and straight into pixels when many.
import { clamp, create } from "../state/dom.mjs";
import { bytesOf, CanvasRenderer } from "./renderers.mjs";

const MOST_SHAPES = 2500;
const MOST_TRAILS = 600;
const GOLDEN_RATIO = 1.618033988749895;
const START_OPACITY = 0.35;

/** Picks a share of the points. Every n-th would miss a whole cluster of a table whose rows alternate. */
const isAmong = (index, share) => (index * GOLDEN_RATIO) % 1 < share;

export class Points {
  constructor(mark, buffer) {
    this.mark = mark;
    this.colourings = [mark.colours]
      .flat()
      .map((text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));
    const count = (this.count = this.colourings[0].length);
    this.rows = new Uint32Array(buffer, 0, count);
    this.paths = new Float32Array(buffer, 4 * count);
    this.last = this.paths.length / (2 * count) - 1;
    this.xs = new Float32Array(count);
    this.ys = new Float32Array(count);
  }

  /** Takes the colours of the frame nearest to `position`, for `most` of the points. */
  recolour(position, most = Infinity) {
    const colours = this.colourings[Math.min(Math.round(position), this.colourings.length - 1)];
    if (colours === this.colours && most === this.most) return;
    Object.assign(this, { colours, most, byColour: this.mark.palette.map(() => []) });
    colours.forEach((colour, index) => isAmong(index, most / this.count) && this.byColour[colour].push(index));
  }

  /** Fills xs and ys with every point's pixel. */
  place(axes, position) {
    const { paths, count, xs, ys, mark } = this;
    const at = Math.min(position, this.last);
    const [before, after, part] = [Math.floor(at) * 2 * count, Math.ceil(at) * 2 * count, at % 1];
    [
      [xs, axes.x, 0],
      [ys, axes.y, 1],
    ].forEach(([pixels, scale, column]) => {
      const [zero, slope, shift] = [scale.toPixel(mark.origin[column]), scale.slope, column * count];
      for (let index = 0; index < count; index++) {
        const from = paths[before + shift + index];
        pixels[index] = zero + slope * (from + (paths[after + shift + index] - from) * part);
      }
    });
  }

  draw(scene, withTrails) {
    const { renderer, axes, position, theme } = scene;
    this.recolour(position, renderer.mostPoints);
    const radius = clamp(24 / Math.min(this.count, this.most) ** 0.3, 0.8, 4.5) * theme.scale;
    const usesPixels = this.count > MOST_SHAPES && renderer instanceof CanvasRenderer;
    renderer.clipped(axes, () => {
      if (this.mark.paths && position > 0) {
        if (usesPixels) this.stamp("starts", scene, 0, radius, START_OPACITY);
        else this.shapes(scene, 0, 0.8 * radius, START_OPACITY + 0.1);
      }
      if (this.mark.paths && withTrails) this.trails(scene);
      if (usesPixels) this.stamp("points", scene, position, radius, 0.85);
      else this.shapes(scene, position, radius, 0.9);
    });
  }

  shapes({ renderer, axes }, position, radius, opacity) {
    this.place(axes, position);
    const { xs, ys } = this;
    this.byColour.forEach((members, colour) => {
      // Points that have met are drawn once.
      const places = new Map(
        members.map((index) => [Math.round(2 * xs[index]) * 65536 + Math.round(2 * ys[index]), index]),
      );
      if (places.size)
        renderer.paint({ fill: this.mark.palette[colour], opacity }, () =>
          places.forEach((index) => renderer.disc(xs[index], ys[index], radius)),
        );
    });
  }

  /** Keeps each named image until what it shows changes. */
  stamp(name, { renderer, axes }, position, radius, opacity) {
    const { width, height } = renderer.context.canvas;
    const key = [
      width,
      height,
      position,
      radius,
      axes.x.toPixel(0),
      axes.y.toPixel(0),
      axes.x.slope,
      axes.y.slope,
    ].join();
    const sheet = ((this.sheets ??= {})[name] ??= { canvas: create("canvas") });
    if (sheet.key !== key) {
      if (sheet.image?.width !== width || sheet.image.height !== height) {
        Object.assign(sheet.canvas, { width, height });
        sheet.image = new ImageData(width, height);
      }
      this.place(axes, position);
      this.fillPixels(sheet.image, width / axes.width, radius);
      sheet.canvas.getContext("2d").putImageData(sheet.image, 0, 0);
      sheet.key = key;
    }
    renderer.image(sheet.canvas, 0, 0, axes.width, axes.height, opacity);
  }

  fillPixels({ data, width, height }, ratio, radius) {
    const { xs, ys, colours, count } = this;
    const pixels = new Uint32Array(data.buffer).fill(0);
    const bytes = this.mark.palette.flatMap((hex) => [...bytesOf(hex), 255]);
    const inks = new Uint32Array(Uint8Array.from(bytes).buffer);
    const side = Math.max(2, Math.round(1.8 * radius * ratio));
    for (let index = 0; index < count; index++) {
      const left = Math.round(xs[index] * ratio - side / 2);
      const top = Math.round(ys[index] * ratio - side / 2);
      if (!(left >= 0 && top >= 0 && left + side <= width && top + side <= height)) continue;
      const ink = inks[colours[index]];
      for (let row = top * width + left, end = row + side * width; row < end; row += width) {
        for (let pixel = row; pixel < row + side; pixel++) pixels[pixel] = ink;
      }
    }
  }

  trails({ renderer, axes, position, theme }) {
    const { paths, count, mark } = this;
    const at = Math.min(position, this.last);
    const [x0, y0] = [axes.x.toPixel(mark.origin[0]), axes.y.toPixel(mark.origin[1])];
    const hasTrail = (index) => isAmong(index, MOST_TRAILS / count);
    const trace = (index) => {
      let x = x0 + axes.x.slope * paths[index];
      let y = y0 + axes.y.slope * paths[count + index];
      renderer.moveTo(x, y);
      for (let frame = 1; frame <= Math.ceil(at); frame++) {
        const part = Math.min(1, at - frame + 1);
        const dx = part * (x0 + axes.x.slope * paths[2 * frame * count + index] - x);
        const dy = part * (y0 + axes.y.slope * paths[(2 * frame + 1) * count + index] - y);
        if (Math.abs(dx) + Math.abs(dy) > 1.5) renderer.lineTo((x += dx), (y += dy));
      }
    };
    this.byColour.forEach((members, colour) => {
      const style = { stroke: mark.palette[colour], width: theme.scale, opacity: 0.3 };
      if (members.length)
        renderer.paint(style, () => members.forEach((index, rank) => (rank === 0 || hasTrail(index)) && trace(index)));
    });
  }

  /** The point nearest to a pixel, where it is now or else where it started, within `reach` pixels. */
  find(axes, position, x, y, reach) {
    for (const at of this.mark.paths ? [position, 0] : [position]) {
      this.place(axes, at);
      let [best, least] = [-1, reach ** 2];
      for (let index = 0; index < this.count; index++) {
        const squared = (this.xs[index] - x) ** 2 + (this.ys[index] - y) ** 2;
        if (squared < least) [best, least] = [index, squared];
      }
      if (best >= 0) return this.rows[best];
    }
    return null;
  }
}
