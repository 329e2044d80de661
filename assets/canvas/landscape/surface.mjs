// A field as a surface that can be turned, and a renderer that lays the other marks on it.
// The ground is the flat picture, in its pixels. It is turned about the field's middle and seen from above, in parallel.
import { clamp, create } from "../../state/dom.mjs";
import { bytesOf } from "../renderers.mjs";
import { gridOf, remembered } from "./grids.mjs";

/** The highest peak, as a share of the ground's half diagonal. */
const PEAK = 0.62;
/** A line is laid on the surface in pieces of about this many pixels. */
const PIECE = 5;
/** What lies no more than this many pixels behind the surface is still seen. */
const SLACK = 14;
const LARGEST_DOT = 12;

export const clampTilt = (degrees) => clamp(degrees, 15, 85);

/** Bilinear, at a place in nodes that lies within the grid. */
function sample(values, width, i, j) {
  const node = Math.floor(j) * width + Math.floor(i);
  const across = i - Math.floor(i);
  const near = values[node] + (values[node + 1] - values[node]) * across;
  const far = values[node + width] + (values[node + width + 1] - values[node + width]) * across;
  return near + (far - near) * (j - Math.floor(j));
}

/** Heights from 0 to 1. They are blurred a little, or the light would show the steps of the 8-bit values. */
function heightsOf({ values, width }) {
  const heights = new Float32Array(values.length);
  for (let node = width; node < values.length - width; node++) {
    const around = values[node - 1] + values[node + 1] + values[node - width] + values[node + width];
    heights[node] = ((4 * values[node] + around) / 8 / 255) ** 2;
  }
  return heights;
}

/** Where a grid's nodes lie on the flat picture. */
function placeOf(mark, { x, y }) {
  const [[left, right], [bottom, top]] = [mark.x.map(x.toPixel), mark.y.map(y.toPixel)];
  const [across, up] = [(right - left) / (mark.shape[0] - 1), (top - bottom) / (mark.shape[1] - 1)];
  return { left, right, bottom, top, across, up };
}

class Surface {
  /** `basins` is a regions mark that colours it, if there is one. */
  constructor(mark, basins, scene, { turn, tilt }) {
    const { x, y } = scene.axes;
    const place = placeOf(mark, scene.axes);
    const radius = Math.hypot(place.right - place.left, place.top - place.bottom) / 2;
    const [around, down] = [turn, clampTilt(tilt)].map((degrees) => (degrees * Math.PI) / 180);
    const tallness = 2 * Math.sin(down) + 0.5 * PEAK * Math.cos(down);
    const zoom = Math.min(x.length / 2, y.length / tallness, y.length / 1.3) / radius;
    const grid = gridOf(mark, scene);
    Object.assign(this, { place, grid, radius, zoom, heights: heightsOf(grid), box: { x, y } });
    this.middle = [(place.left + place.right) / 2, (place.bottom + place.top) / 2];
    [this.cos, this.sin, this.slant] = [Math.cos(around), Math.sin(around), zoom * Math.sin(down)];
    this.rise = zoom * radius * PEAK * Math.cos(down);
    this.centre = [x.length / 2, y.length / 2 + this.rise / 4];
    this.render(this.groundColours(mark, basins, scene));
  }

  /** The red, green and blue of each node: tinted by height or by basin, and lit from the viewer's left. */
  groundColours(mark, basins, scene) {
    const { place, heights, cos, sin } = this;
    const { width, values } = this.grid;
    const [paper, tint] = [scene.theme.paper, mark.colour].map(bytesOf);
    const [codes, theirs, palette] = basins
      ? [gridOf(basins, scene), placeOf(basins, scene.axes), basins.colour.map(bytesOf)]
      : [];
    const codeAt = (node) =>
      codes.values[
        Math.round((place.bottom + Math.floor(node / width) * place.up - theirs.bottom) / theirs.up) * codes.width +
          Math.round((place.left + (node % width) * place.across - theirs.left) / theirs.across)
      ];
    const channels = paper.map(() => new Float32Array(values.length));
    const [steep, isDark] = [(this.radius * PEAK) / 2, paper[1] < 128];
    for (let node = 0; node < values.length; node++) {
      const dx = (steep * ((heights[node + 1] ?? 0) - (heights[node - 1] ?? 0))) / place.across;
      const dy = (-steep * ((heights[node + width] ?? 0) - (heights[node - width] ?? 0))) / place.up;
      const lit = (0.6 * (dx * cos - dy * sin) + 0.3 * (dx * sin + dy * cos) + 0.74) / Math.sqrt(1 + dx * dx + dy * dy);
      const [light, share] = [
        1 + (isDark ? 0.6 : 0.26) * (lit - 0.74),
        (isDark ? 0.2 : 0.14) + ((isDark ? 0.62 : 0.42) * values[node]) / 255,
      ];
      const own = (basins && palette[codeAt(node)]) || tint;
      for (let channel = 0; channel < 3; channel++)
        channels[channel][node] = light * (paper[channel] + share * (own[channel] - paper[channel]));
    }
    return channels;
  }

  /** Each column of pixels is filled upward while walking away over the ground, so near hills hide far ones. */
  render([reds, greens, blues]) {
    const { place, heights, cos, sin, zoom, slant, rise, radius, centre } = this;
    const [{ width, height }, columns, rows] = [this.grid, Math.ceil(this.box.x.length), Math.ceil(this.box.y.length)];
    const image = new ImageData(columns, rows);
    const { data } = image;
    const depths = new Float32Array(columns * rows).fill(Infinity);
    const stride = 1 / Math.max(slant, 0.6 * zoom);
    const [di, dj] = [(stride * sin) / place.across, (-stride * cos) / place.up];
    for (let column = 0; column < columns; column++) {
      const start = this.ground((column + 0.5 - centre[0]) / zoom, -radius);
      let [i, j, filled] = [(start[0] - place.left) / place.across, (start[1] - place.bottom) / place.up, -1];
      for (let depth = -radius; depth < radius; depth += stride, i += di, j += dj) {
        if (!(i >= 0 && j >= 0 && i < width - 1 && j < height - 1)) continue;
        const top = Math.max(0, Math.round(centre[1] - slant * depth - rise * sample(heights, width, i, j)));
        if (filled < 0) filled = Math.min(rows, top + 1);
        if (top >= filled) continue;
        const [red, green, blue] = [sample(reds, width, i, j), sample(greens, width, i, j), sample(blues, width, i, j)];
        for (let pixel = (filled - 1) * columns + column; filled > top; filled--, pixel -= columns) {
          data[4 * pixel] = red;
          data[4 * pixel + 1] = green;
          data[4 * pixel + 2] = blue;
          data[4 * pixel + 3] = 255;
          depths[pixel] = depth;
        }
      }
    }
    this.canvas = create("canvas", { width: columns, height: rows });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    this.depths = depths;
  }

  /** The flat pixel that lies `aside` to the viewer's right, and `depth` away. */
  ground(aside, depth) {
    const { cos, sin, middle } = this;
    return [middle[0] + aside * cos + depth * sin, middle[1] + aside * sin - depth * cos];
  }

  depthAt(x, y) {
    const [column, row] = [Math.floor(x - this.box.x.offset), Math.floor(y - this.box.y.offset)];
    const { width } = this.canvas;
    return column >= 0 && column < width ? (this.depths[row * width + column] ?? Infinity) : Infinity;
  }

  /** Where a flat pixel is seen, or null if it is off the ground or behind a hill. */
  project(x, y) {
    const { place, grid, cos, sin, middle, centre, box } = this;
    const [i, j] = [(x - place.left) / place.across, (y - place.bottom) / place.up];
    if (!(i >= 0 && j >= 0 && i < grid.width - 1 && j < grid.height - 1)) return null;
    const [east, north] = [x - middle[0], middle[1] - y];
    const depth = east * sin + north * cos;
    const across = box.x.offset + centre[0] + this.zoom * (east * cos - north * sin);
    const down = box.y.offset + centre[1] - this.slant * depth - this.rise * sample(this.heights, grid.width, i, j);
    return this.depthAt(across, down - 1.5) < depth - SLACK / this.zoom ? null : [across, down];
  }

  /** The flat pixel that is seen at a pixel, or null. */
  unproject(x, y) {
    const depth = this.depthAt(x, y);
    return Number.isFinite(depth) ? this.ground((x - this.box.x.offset - this.centre[0]) / this.zoom, depth) : null;
  }
}

export function surfaceOf(mark, basins, scene, view) {
  const { axes, theme } = scene;
  const [heights, codes] = [mark, basins].map((each) => each && gridOf(each, scene).frame);
  const key = JSON.stringify([heights, codes, view, theme.paper, placeOf(mark, axes), axes.x.length, axes.y.length]);
  return remembered(mark, "surface", key, () => new Surface(mark, basins, scene, view));
}

/** Takes what is drawn on the flat picture, and has `renderer` draw it on the surface. Only dots are filled. */
export class DrapedRenderer {
  /** Points are drawn one by one, so no more than this many. */
  mostPoints = 2500;

  constructor(renderer, surface) {
    Object.assign(this, { renderer, surface });
  }

  clipped(axes, draw) {
    this.renderer.clipped(axes, draw);
  }

  paint(style, trace) {
    const isOutline = style.fillOpacity !== undefined;
    this.renderer.paint(isOutline ? { ...style, fill: undefined } : style, () => trace(this));
  }

  moveTo(x, y) {
    this.isDown = false;
    this.passThrough(x, y);
  }

  lineTo(x, y) {
    const [fromX, fromY] = this.pen;
    const pieces = Math.min(200, Math.ceil(Math.hypot(x - fromX, y - fromY) / PIECE));
    for (let piece = 1; piece <= pieces; piece++)
      this.passThrough(fromX + ((x - fromX) * piece) / pieces, fromY + ((y - fromY) * piece) / pieces);
  }

  passThrough(x, y) {
    const seen = this.surface.project(x, y);
    if (seen) this.renderer[this.isDown ? "lineTo" : "moveTo"](seen[0], seen[1]);
    this.isDown = Boolean(seen);
    this.pen = [x, y];
  }

  /** A dot stays round. A larger disc is a window, which lies on the ground. */
  disc(x, y, radius) {
    if (radius <= LARGEST_DOT) {
      const seen = this.surface.project(x, y);
      if (seen) this.renderer.disc(seen[0], seen[1], radius);
      return;
    }
    this.moveTo(x + radius, y);
    for (let at = 1; at <= 48; at++)
      this.lineTo(x + radius * Math.cos((at * Math.PI) / 24), y + radius * Math.sin((at * Math.PI) / 24));
  }

  text(x, y, text, style) {
    const seen = this.surface.project(x, y);
    if (seen) this.renderer.text(seen[0], seen[1], text, style);
  }
}
