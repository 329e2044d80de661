// What is kept from one frame to the next, so that scrubbing draws only what moves.
import { create } from "../state/dom.mjs";
import { CanvasRenderer } from "./renderers.mjs";

const latest = new WeakMap();

/** A key is a value, or an array of values. */
const areSame = (one, other) =>
  one === other || (Array.isArray(one) && one.length === other?.length && one.every((each, at) => each === other[at]));

/** What `make` gives, kept with its `owner` under a name until `key` changes. */
export function remembered(owner, name, key, make) {
  const held = latest.get(owner) ?? latest.set(owner, {}).get(owner);
  if (!held[name] || !areSame(key, held[name].key)) held[name] = { key, value: make() };
  return held[name].value;
}

/** Draws on a canvas, and keeps an image of the lowest drawings for as long as they stay the same. */
export class Painter {
  backdrop = create("canvas", { width: 0 });
  /** Of the drawings that the canvas shows. */
  keys = null;
  /** How many of the drawings the backdrop holds. */
  kept = 0;

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Each drawing is a `key`, which changes when its picture does, and a function that can `draw` it on a renderer. */
  paint(drawings, { width, height }) {
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (this.backdrop.width !== size.width || this.backdrop.height !== size.height) {
      for (const canvas of [this.canvas, this.backdrop]) Object.assign(canvas, size);
      Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
      this.keys = null;
    }
    const changed = drawings.findIndex(({ key }, at) => !areSame(key, this.keys?.[at]));
    if (changed < 0 && drawings.length === this.keys?.length) return;
    const still = changed < 0 ? drawings.length : changed;
    if (still < this.kept) this.kept = 0;
    if (still > this.kept) {
      if (!this.kept) cleared(this.backdrop);
      drawAll(this.backdrop, drawings.slice(this.kept, still));
    }
    Object.assign(this, { keys: drawings.map(({ key }) => key), kept: still });
    const context = cleared(this.canvas);
    if (still) context.drawImage(this.backdrop, 0, 0);
    drawAll(this.canvas, drawings.slice(still));
  }
}

function cleared(canvas) {
  const context = canvas.getContext("2d");
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  return context;
}

function drawAll(canvas, drawings) {
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  const renderer = new CanvasRenderer(context);
  for (const { draw } of drawings) draw(renderer);
}
