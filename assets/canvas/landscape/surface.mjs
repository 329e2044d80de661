// A field as a surface that can be turned, and a renderer that lays the other marks on it.
// The ground is the flat picture, in its pixels. It is turned about the field's middle and seen from above, in parallel.
import { clamp, create } from "../../state/dom.mjs";
import { remembered } from "../memory.mjs";
import { mixed, OPAQUE, packed } from "../pixels.mjs";
import { gridOf } from "./grids.mjs";

/** The highest peak, as a share of the ground's half diagonal. */
const PEAK = 0.62;
/** A line is laid on the surface in pieces of about this many pixels. */
const PIECE = 5;
/** What lies no more than this many pixels behind the surface is still seen. */
const SLACK = 14;
const LARGEST_DOT = 12;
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

function colourBetween(colours, width, node, across, up) {
  const share = (256 * across) | 0;
  const near = mixed(colours[node], colours[node + 1], share);
  return mixed(near, mixed(colours[node + width], colours[node + width + 1], share), (256 * up) | 0);
}

/** The depths between which a ray, at `start + depth * rate`, is on an axis of so many nodes. */
function crossing(start, rate, nodes) {
  const [one, other] = [(0.001 - start) / rate, (nodes - 1.001 - start) / rate];
  return one < other ? [one, other] : [other, one];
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

/** At each node of the field, the colour of its basin, or else the field's own. */
function tintsOf(mark, basins, axes, codes) {
  const [width, height] = mark.shape;
  const tints = new Int32Array(width * height).fill(packed(mark.colour));
  if (!basins) return tints;
  const [own, theirs, palette] = [placeOf(mark, axes), placeOf(basins, axes), basins.colour.map(packed)];
  for (let node = 0; node < tints.length; node++) {
    const i = Math.round((own.left + (node % width) * own.across - theirs.left) / theirs.across);
    const j = Math.round((own.bottom + Math.floor(node / width) * own.up - theirs.bottom) / theirs.up);
    if (i >= 0 && i < codes.width) tints[node] = palette[codes.values[j * codes.width + i]] ?? tints[node];
  }
  return tints;
}

class Surface {
  constructor(mark, tints, scene, { turn, tilt }) {
    const { x, y } = scene.axes;
    const place = placeOf(mark, scene.axes);
    const radius = Math.hypot(place.right - place.left, place.top - place.bottom) / 2;
    const [around, down] = [turn, clampTilt(tilt)].map((degrees) => (degrees * Math.PI) / 180);
    const tallness = 2 * Math.sin(down) + 0.5 * PEAK * Math.cos(down);
    const zoom = Math.min(x.length / 2, y.length / tallness, y.length / 1.3) / radius;
    const grid = gridOf(mark, scene);
    const heights = remembered(mark, "heights", grid, () => heightsOf(grid));
    Object.assign(this, { place, grid, radius, zoom, heights, corner: [x.offset, y.offset].map(Math.round) });
    this.middle = [(place.left + place.right) / 2, (place.bottom + place.top) / 2];
    [this.cos, this.sin, this.slant] = [Math.cos(around), Math.sin(around), zoom * Math.sin(down)];
    this.rise = zoom * radius * PEAK * Math.cos(down);
    this.centre = [x.length / 2, y.length / 2 + this.rise / 4];
    const size = [x.length, y.length].map(Math.ceil);
    const sheet = remembered(mark, "sheet", size.join(), () => blankSheet(...size));
    this.render(this.groundColours(tints, scene.theme), sheet);
  }

  /** The colour of each node: the paper, tinted more with height, and lit from the viewer's left. */
  groundColours(tints, theme) {
    const { place, heights, cos, sin } = this;
    const { width, values } = this.grid;
    const paper = packed(theme.paper);
    const { contrast, lowTint, highTint } = (paper & 0xff00) < 0x8000 ? ON_DARK : ON_LIGHT;
    const [toEast, toNorth] = [place.across, -place.up].map((pixels) => (this.radius * PEAK) / (2 * pixels));
    const colours = new Int32Array(values.length);
    for (let node = 0; node < values.length; node++) {
      const isInner = node >= width && node < values.length - width;
      const east = isInner ? toEast * (heights[node + 1] - heights[node - 1]) : 0;
      const north = isInner ? toNorth * (heights[node + width] - heights[node - width]) : 0;
      const facing = LIGHT.left * (east * cos - north * sin) + LIGHT.near * (east * sin + north * cos) + LIGHT.above;
      const light = 1 + contrast * (facing / Math.sqrt(1 + east * east + north * north) - LIGHT.above);
      const colour = mixed(paper, tints[node], (256 * lowTint + (highTint - lowTint) * values[node]) | 0);
      for (let shift = 0; shift < 24; shift += 8)
        colours[node] |= Math.min(255, light * ((colour >> shift) & 255)) << shift;
    }
    return colours;
  }

  render(colours, { canvas, image, depths }) {
    const pixels = new Int32Array(image.data.buffer).fill(0);
    Object.assign(this, { canvas, pixels, columns: image.width, depths: depths.fill(Infinity) });
    for (let column = 0; column < image.width; column++) this.renderColumn(column, colours, image.height);
    canvas.getContext("2d").putImageData(image, 0, 0);
  }

  /** Walks away over the ground a node at a time, and fills the column upward as it goes, so near hills hide far ones. */
  renderColumn(column, colours, rows) {
    const { place, heights, slant, rise, pixels, depths, columns } = this;
    const { width, height } = this.grid;
    const [x, y] = this.ground((column + 0.5 - this.centre[0]) / this.zoom, 0);
    const [i0, j0] = [(x - place.left) / place.across, (y - place.bottom) / place.up];
    const [di, dj] = [this.sin / place.across, -this.cos / place.up];
    const [sideways, lengthways] = [crossing(i0, di, width), crossing(j0, dj, height)];
    const [near, far] = [Math.max(sideways[0], lengthways[0]), Math.min(sideways[1], lengthways[1])];
    if (!(near < far)) return;
    const [middle, stride] = [this.centre[1], 1 / Math.hypot(di, dj)];
    // The next row to fill, and the place on the screen, the colour and the depth of the last sample.
    let row = rows - 1;
    let lastLevel = 0;
    let lastColour = 0;
    let lastDepth = near;
    // Neighbouring columns are sampled at the same depths, or their difference would show as stripes.
    for (let sample = Math.floor(near / stride); lastDepth < far; sample++) {
      const depth = Math.min(far, Math.max(near, sample * stride));
      const i = i0 + di * depth;
      const j = j0 + dj * depth;
      const node = (j | 0) * width + (i | 0);
      const level = middle - slant * depth - rise * between(heights, width, node, i - (i | 0), j - (j | 0));
      const colour = colourBetween(colours, width, node, i - (i | 0), j - (j | 0));
      if (depth === near) row = Math.min(row, Math.floor(level));
      for (const perRow = 1 / (lastLevel - level); row > level && row >= 0; row--) {
        const part = (lastLevel - row) * perRow;
        pixels[row * columns + column] = OPAQUE | mixed(lastColour, colour, (256 * part) | 0);
        depths[row * columns + column] = lastDepth + part * (depth - lastDepth);
      }
      lastLevel = level;
      lastColour = colour;
      lastDepth = depth;
    }
  }

  drawOn(renderer) {
    renderer.image(this.canvas, ...this.corner, this.canvas.width, this.canvas.height);
  }

  /** The flat pixel that lies `aside` to the viewer's right, and `depth` away. */
  ground(aside, depth) {
    const { cos, sin, middle } = this;
    return [middle[0] + aside * cos + depth * sin, middle[1] + aside * sin - depth * cos];
  }

  depthAt(x, y) {
    const { columns, depths, corner } = this;
    const column = Math.floor(x - corner[0]);
    const pixel = Math.floor(y - corner[1]) * columns + column;
    return column >= 0 && column < columns && pixel >= 0 && pixel < depths.length ? depths[pixel] : Infinity;
  }

  /** Where a flat pixel is seen, or null if it is off the ground or behind a hill. */
  project(x, y) {
    const { place, grid, cos, sin, middle, centre, corner } = this;
    const i = (x - place.left) / place.across;
    const j = (y - place.bottom) / place.up;
    if (!(i >= 0 && j >= 0 && i < grid.width - 1 && j < grid.height - 1)) return null;
    const east = x - middle[0];
    const north = middle[1] - y;
    const depth = east * sin + north * cos;
    const across = corner[0] + centre[0] + this.zoom * (east * cos - north * sin);
    const height = between(this.heights, grid.width, (j | 0) * grid.width + (i | 0), i - (i | 0), j - (j | 0));
    const down = corner[1] + centre[1] - this.slant * depth - this.rise * height;
    return this.depthAt(across, down - 1.5) < depth - SLACK / this.zoom ? null : [across, down];
  }

  /** The flat pixel that is seen at a pixel, or null. */
  unproject(x, y) {
    const depth = this.depthAt(x, y);
    return Number.isFinite(depth) ? this.ground((x - this.corner[0] - this.centre[0]) / this.zoom, depth) : null;
  }
}

/** `basins` is a regions mark that colours it, if there is one. */
export function surfaceOf(mark, basins, scene, view) {
  const { axes, theme } = scene;
  const [heights, codes] = [mark, basins].map((each) => each && gridOf(each, scene));
  const tints = remembered(mark, "tints", codes, () => tintsOf(mark, basins, axes, codes));
  const key = [heights, codes, view.turn, view.tilt, theme.paper, axes.key];
  return remembered(mark, "surface", key, () => new Surface(mark, tints, scene, view));
}

/** Takes what is drawn on the flat picture, and has `renderer` draw it on the surface. Only dots are filled. */
export class DrapedRenderer {
  /** More would hide the surface. */
  mostPoints = 2500;

  constructor(renderer, surface) {
    Object.assign(this, { renderer, surface });
  }

  clipped(axes, draw) {
    this.renderer.clipped(axes, draw);
  }

  paint(style, trace) {
    const isOutline = style.fillOpacity !== undefined;
    this.renderer.paint(isOutline ? { ...style, fill: undefined } : style, trace);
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

  dots(dots) {
    const [xs, ys] = [0, 1].map(() => new Float32Array(dots.xs.length).fill(NaN));
    for (let index = 0; index < xs.length; index++) {
      const seen = this.surface.project(dots.xs[index], dots.ys[index]);
      if (seen) [xs[index], ys[index]] = seen;
    }
    this.renderer.dots({ ...dots, xs, ys });
  }

  text(x, y, text, style) {
    const seen = this.surface.project(x, y);
    if (seen) this.renderer.text(seen[0], seen[1], text, style);
  }
}
