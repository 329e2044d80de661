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
const OPAQUE = 255 << 24;
/** The direction that the light comes from. */
const LIGHT = { left: 0.6, near: 0.3, above: 0.74 };
const ON_LIGHT = { contrast: 0.26, lowTint: 0.14, highTint: 0.56 };
const ON_DARK = { contrast: 0.6, lowTint: 0.2, highTint: 0.82 };

export const clampTilt = (degrees) => clamp(degrees, 15, 85);

/** Bilinear, at so much `across` and `up` from a node. */
function between(values, width, node, across, up) {
  const near = values[node] + (values[node + 1] - values[node]) * across;
  const far = values[node + width] + (values[node + width + 1] - values[node + width]) * across;
  return near + (far - near) * up;
}

/** What a surface is drawn into. It is kept, because a new one for every frame would keep the collector busy. */
function blankSheet(width, height) {
  const depths = new Float32Array(width * height);
  return { canvas: create("canvas", { width, height }), image: new ImageData(width, height), depths };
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

/** From a node of the field to the colour of its basin, or else to the field's own. */
function tintsOf(mark, basins, scene) {
  const plain = bytesOf(mark.colour);
  if (!basins) return () => plain;
  const [own, theirs] = [mark, basins].map((each) => placeOf(each, scene.axes));
  const [{ values, width }, palette] = [gridOf(basins, scene), basins.colour.map(bytesOf)];
  return (node) => {
    const i = Math.round((own.left + (node % mark.shape[0]) * own.across - theirs.left) / theirs.across);
    const j = Math.round((own.bottom + Math.floor(node / mark.shape[0]) * own.up - theirs.bottom) / theirs.up);
    return (i >= 0 && i < width && palette[values[j * width + i]]) || plain;
  };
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
    const size = [x.length, y.length].map(Math.ceil);
    const sheet = remembered(mark, "sheet", size.join(), () => blankSheet(...size));
    this.render(this.groundColours(tintsOf(mark, basins, scene), scene.theme), sheet);
  }

  /** The red, green and blue of each node: the paper, tinted more with height, and lit from the viewer's left. */
  groundColours(tintAt, theme) {
    const { place, heights, cos, sin } = this;
    const { width, values } = this.grid;
    const paper = bytesOf(theme.paper);
    const { contrast, lowTint, highTint } = paper[1] < 128 ? ON_DARK : ON_LIGHT;
    const channels = paper.map(() => new Uint8ClampedArray(values.length));
    const slope = (node, stride, pixels) =>
      (this.radius * PEAK * ((heights[node + stride] ?? 0) - (heights[node - stride] ?? 0))) / (2 * pixels);
    for (let node = 0; node < values.length; node++) {
      const [east, north] = [slope(node, 1, place.across), slope(node, width, -place.up)];
      const facing = LIGHT.left * (east * cos - north * sin) + LIGHT.near * (east * sin + north * cos) + LIGHT.above;
      const light = 1 + contrast * (facing / Math.sqrt(1 + east * east + north * north) - LIGHT.above);
      const [tint, share] = [tintAt(node), lowTint + ((highTint - lowTint) * values[node]) / 255];
      for (let channel = 0; channel < 3; channel++)
        channels[channel][node] = light * (paper[channel] + share * (tint[channel] - paper[channel]));
    }
    return channels;
  }

  /** Walks away over the ground, and fills each column of pixels upward as it goes, so near hills hide far ones. */
  render([reds, greens, blues], sheet) {
    const { place, heights, cos, sin, zoom, slant, rise, radius } = this;
    const [{ width, height }, { width: columns, height: rows }] = [this.grid, sheet.canvas];
    const pixels = new Uint32Array(sheet.image.data.buffer).fill(0);
    const [depths, filled] = [sheet.depths.fill(Infinity), new Int32Array(columns).fill(-1)];
    const [di, dj] = [cos / zoom / place.across, sin / zoom / place.up];
    for (let depth = -radius; depth < radius; depth += 1 / Math.max(slant, 0.6 * zoom)) {
      const [x, y] = this.ground((0.5 - this.centre[0]) / zoom, depth);
      const level = this.centre[1] - slant * depth + 0.5;
      let i = (x - place.left) / place.across;
      let j = (y - place.bottom) / place.up;
      for (let column = 0; column < columns; column++, i += di, j += dj) {
        if (!(i >= 0 && j >= 0 && i < width - 1 && j < height - 1)) continue;
        const node = (j | 0) * width + (i | 0);
        const across = i - (i | 0);
        const up = j - (j | 0);
        const top = Math.max(0, (level - rise * between(heights, width, node, across, up)) | 0);
        const bottom = filled[column] < 0 ? Math.min(rows, top + 1) : filled[column];
        if (top >= bottom) continue;
        const red = between(reds, width, node, across, up);
        const green = between(greens, width, node, across, up);
        const colour = OPAQUE | (between(blues, width, node, across, up) << 16) | (green << 8) | red;
        for (let pixel = top * columns + column; pixel < bottom * columns; pixel += columns) {
          pixels[pixel] = colour;
          depths[pixel] = depth;
        }
        filled[column] = top;
      }
    }
    sheet.canvas.getContext("2d").putImageData(sheet.image, 0, 0);
    Object.assign(this, { canvas: sheet.canvas, depths });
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
    const height = between(this.heights, grid.width, (j | 0) * grid.width + (i | 0), i % 1, j % 1);
    const down = box.y.offset + centre[1] - this.slant * depth - this.rise * height;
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
