// Many dots of one size, written straight into pixels. As a canvas path they take ten times as long.
import { create } from "../state/dom.mjs";
import { mixed, OPAQUE, packed } from "./pixels.mjs";

/** A dot is placed to this fraction of a pixel. */
const PHASES = 4;
/** More dots than this get no soft edge. */
const MOST_SMOOTH = 20_000;

/** The pixels of a dot at each phase, as offsets from its own pixel: the `solid` ones, and the `edge` with its cover. */
function stampsOf(radius, reach, width, isSmooth) {
  // Hard dots are centred on the pixel's nearest corner, so that all have one shape.
  const offsetOf = (part) => (isSmooth ? (part + 0.5) / PHASES : Math.round(part / PHASES)) - 0.5;
  return Array.from({ length: PHASES ** 2 }, (_, phase) => {
    const [x, y] = [phase % PHASES, Math.floor(phase / PHASES)].map(offsetOf);
    const [solid, edge] = [[], []];
    for (let row = -reach; row <= reach; row++)
      for (let column = -reach; column <= reach; column++) {
        const cover = radius + 0.5 - Math.hypot(column - x, row - y);
        if (cover >= (isSmooth ? 1 : 0.25)) solid.push(row * width + column);
        else if (isSmooth && cover > 0.02) edge.push(row * width + column, 255 * cover);
      }
    return { solid: Int32Array.from(solid), edge: Int32Array.from(edge) };
  });
}

/** `ink` over a pixel, of which it covers so many 255ths. Dots of one colour that coincide keep their soft edge. */
function blended(pixel, ink, cover) {
  const opacity = pixel >>> 24;
  if (opacity === 0 || (pixel & ~OPAQUE) === ink) return cover > opacity ? ink | (cover << 24) : pixel;
  const total = cover + (((255 - cover) * opacity) >> 8);
  return mixed(pixel, ink, ((cover << 8) / total) | 0) | (total << 24);
}

/** Stamps the dots at `scale` times their places plus a shift, and gives the box of the pixels that they are centred in. */
function stampAll({ data, width, height }, { xs, ys, codes }, inks, stamps, reach, [scale, shiftX, shiftY]) {
  const pixels = new Int32Array(data.buffer);
  let [left, top, right, bottom] = [width, height, 0, 0];
  for (let index = 0; index < xs.length; index++) {
    const x = xs[index] * scale + shiftX;
    const y = ys[index] * scale + shiftY;
    if (!(x >= reach && y >= reach && x < width - reach && y < height - reach)) continue;
    const column = x | 0;
    const row = y | 0;
    if (column < left) left = column;
    if (column > right) right = column;
    if (row < top) top = row;
    if (row > bottom) bottom = row;
    const centre = row * width + column;
    const ink = inks[codes[index]];
    const { solid, edge } = stamps[(((y - row) * PHASES) | 0) * PHASES + (((x - column) * PHASES) | 0)];
    for (let at = 0; at < solid.length; at++) pixels[centre + solid[at]] = ink | OPAQUE;
    for (let at = 0; at < edge.length; at += 2)
      pixels[centre + edge[at]] = blended(pixels[centre + edge[at]], ink, edge[at + 1]);
  }
  return [left, top, right, bottom];
}

/** An image of dots in a palette's colours. It is kept until they change, and only the box that they fill is copied. */
export class StampSheet {
  canvas = create("canvas");

  constructor(palette) {
    this.inks = Int32Array.from(palette, packed);
  }

  drawOn(context, dots) {
    const { a: scale, e: left, f: top } = context.getTransform();
    const reach = Math.ceil(dots.radius * scale + 0.5);
    // The margin holds the dots that lie across the canvas's edge.
    const margin = 2 * reach;
    const [width, height] = [context.canvas.width + 2 * margin, context.canvas.height + 2 * margin];
    const layout = [width, height, dots.radius, scale, left, top].join();
    if (layout !== this.layout) {
      const stamps = stampsOf(dots.radius * scale, reach, width, dots.xs.length <= MOST_SMOOTH);
      Object.assign(this, { layout, stamps, image: new ImageData(width, height), dots: null });
      Object.assign(this.canvas, { width, height });
    }
    if (dots !== this.dots) this.fill(dots, reach, [scale, left + margin, top + margin]);
    if (!this.box) return;
    const [x, y, ...size] = this.box;
    context.save();
    Object.assign(context, { globalAlpha: dots.opacity }).resetTransform();
    context.drawImage(this.canvas, ...this.box, x - margin, y - margin, ...size);
    context.restore();
  }

  fill(dots, reach, transform) {
    this.image.data.fill(0);
    const [left, top, right, bottom] = stampAll(this.image, dots, this.inks, this.stamps, reach, transform);
    const side = 2 * reach + 1;
    this.box = left <= right && [left - reach, top - reach, right - left + side, bottom - top + side];
    if (this.box) this.canvas.getContext("2d").putImageData(this.image, 0, 0, ...this.box);
    this.dots = dots;
  }
}
