// Two ways to draw the same marks: on the canvas, and as SVG for an export.
import { create } from "../state/dom.mjs";

const FONT = "system-ui, sans-serif";
const WIDEST_HAIRLINE = 1.5;

export class CanvasRenderer {
  constructor(context) {
    this.context = context;
    /** One of the canvas's own pixels, in the units that are drawn in. */
    this.pixel = 1 / context.getTransform().a;
  }

  clipped({ x, y }, draw) {
    const { context } = this;
    context.save();
    context.beginPath();
    // A clip between pixels is antialiased, which slows everything that is drawn in it.
    context.rect(...[x.offset, y.offset, x.length, y.length].map(Math.round));
    context.clip();
    draw();
    context.restore();
  }

  /** `trace` draws the path, with moveTo, lineTo and disc. */
  paint({ stroke, fill, width = 1, dashed, opacity = 1, fillOpacity = 1 }, trace) {
    const { context } = this;
    context.beginPath();
    trace();
    if (fill) {
      Object.assign(context, { fillStyle: fill, globalAlpha: opacity * fillOpacity }).fill();
    }
    if (stroke) {
      context.setLineDash(dashed ? [6, 4] : []);
      // A line of one pixel is drawn several times faster, so a thin, pale one is made darker instead of wider.
      const darkening = width / this.pixel <= Math.min(WIDEST_HAIRLINE, 1 / opacity) ? width / this.pixel : 1;
      Object.assign(context, {
        strokeStyle: stroke,
        lineWidth: width / darkening,
        lineJoin: "bevel",
        globalAlpha: opacity * darkening,
      }).stroke();
    }
    context.globalAlpha = 1;
  }

  moveTo(x, y) {
    this.context.moveTo(x, y);
  }

  lineTo(x, y) {
    this.context.lineTo(x, y);
  }

  disc(x, y, radius) {
    this.context.moveTo(x + radius, y);
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  /** Dots of one `radius` and `opacity` at `xs` and `ys`, whose `codes` index a `palette`. */
  dots(dots) {
    dots.sheet.drawOn(this.context, dots);
  }

  image(source, x, y, width, height) {
    this.context.drawImage(source, x, y, width, height);
  }

  /** `offset` moves it up and to the right. */
  text(x, y, text, { size, ink, paper, offset = 0 }) {
    const context = Object.assign(this.context, {
      font: `600 ${size}px ${FONT}`,
      fillStyle: ink,
      strokeStyle: paper,
      lineWidth: size / 3,
      lineJoin: "round",
    });
    context.setLineDash([]);
    context.strokeText(text, x + offset, y - offset);
    context.fillText(text, x + offset, y - offset);
  }
}

export function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export class SvgRenderer {
  constructor(parent) {
    this.parent = parent;
  }

  clipped({ x, y }, draw) {
    const { parent } = this;
    const box = { x: x.offset, y: y.offset, width: x.length, height: y.length };
    this.parent = parent.appendChild(svgElement("svg", { ...box, viewBox: Object.values(box).join(" ") }));
    draw();
    this.parent = parent;
  }

  paint({ stroke = "none", fill = "none", width = 1, dashed, opacity = 1, fillOpacity = 1 }, trace) {
    this.parts = [];
    trace();
    const style = {
      stroke,
      fill,
      opacity,
      "stroke-width": width,
      "fill-opacity": fillOpacity,
      "stroke-dasharray": dashed ? "6 4" : "none",
    };
    this.parent.append(svgElement("path", { d: this.parts.join(""), "stroke-linejoin": "bevel", ...style }));
  }

  moveTo(x, y) {
    this.parts.push(`M${x.toFixed(1)} ${y.toFixed(1)}`);
  }

  lineTo(x, y) {
    this.parts.push(`L${x.toFixed(1)} ${y.toFixed(1)}`);
  }

  disc(x, y, radius) {
    const r = Number(radius.toFixed(1));
    this.moveTo(x - r, y);
    this.parts.push(`a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`);
  }

  dots({ xs, ys, codes, palette, radius, opacity }) {
    // Dots that have met are drawn once.
    const byColour = palette.map(() => new Map());
    xs.forEach(
      (x, at) => Number.isNaN(x) || byColour[codes[at]].set(Math.round(2 * x) * 65536 + Math.round(2 * ys[at]), at),
    );
    byColour.forEach((places, code) => {
      if (places.size)
        this.paint({ fill: palette[code], opacity }, () => places.forEach((at) => this.disc(xs[at], ys[at], radius)));
    });
  }

  image(source, x, y, width, height) {
    const canvas = create("canvas", { width: source.width, height: source.height });
    canvas.getContext("2d").drawImage(source, 0, 0);
    const box = { x, y, width, height, preserveAspectRatio: "none" };
    this.parent.append(svgElement("image", { ...box, href: canvas.toDataURL() }));
  }

  text(x, y, text, { size, ink, paper, offset = 0 }) {
    const style = {
      fill: ink,
      stroke: paper,
      "stroke-width": size / 3,
      "stroke-linejoin": "round",
      "paint-order": "stroke",
      "font-size": size,
      "font-weight": 600,
    };
    this.parent.append(svgElement("text", { x: x + offset, y: y - offset, "font-family": FONT, ...style }, text));
  }
}
