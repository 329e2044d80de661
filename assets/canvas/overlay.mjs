// A canvas over a Plotly chart. Plotly draws what stays; the overlay draws what moves with a timeline.

import { all, create, isShown, rendered, setText } from "../state/dom.mjs";
import { pathsAt } from "../state/requests.mjs";
import { change, textOf } from "../state/settings.mjs";
import { axesOf } from "./axes.mjs";
import { DrapedRenderer, surfaceOf } from "./landscape/surface.mjs";
import { drawMark, momentOf } from "./marks.mjs";
import { Painter } from "./memory.mjs";
import { timelineNamed } from "./player.mjs";
import { Points } from "./points.mjs";

const overlays = new WeakMap();
export const overlayOf = (chart) => overlays.get(chart);

const darkness = matchMedia("(prefers-color-scheme: dark)");
const themes = new Map();
darkness.addEventListener("change", rendered);
addEventListener("resize", rendered);

/** Remembered, because reading a style makes the browser work out the whole page's. */
function currentTheme() {
  const conditions = [darkness.matches, innerWidth, innerHeight, document.documentElement.className].join();
  if (!themes.has(conditions)) {
    const style = getComputedStyle(document.documentElement);
    const [ink, paper, scale] = ["--ink", "--paper", "--mark-scale"].map((name) => style.getPropertyValue(name).trim());
    themes.set(conditions, { ink, paper, scale: Number(scale) });
  }
  return themes.get(conditions);
}

class Overlay {
  /** The `meta` of the figure. */
  script = null;
  points = null;
  layers = [];
  /** Marks of a gesture in progress. */
  sketch = [];
  /** What the marks' addresses gave. */
  downloads = new Map();
  /** While something is dragged, the `place` of a handle or the `view` of a surface. */
  dragged = null;
  /** As it was last drawn on the canvas, if the marks lie on one. */
  surface = null;

  constructor(chart, plot) {
    Object.assign(this, { chart, plot, theme: currentTheme() });
    this.painter = new Painter(chart.querySelector(":scope > canvas") ?? chart.appendChild(create("canvas")));
    // A new figure that differs only in its meta is not plotted again.
    for (const event of ["plotly_afterplot", "plotly_react"]) plot.on(event, () => this.load());
    plot.on("plotly_relayouting", this.draw);
    // A trace's customdata may hold settings for a click on it.
    plot.on("plotly_click", ({ points: [{ customdata }] }) => customdata?.set && change(customdata.set, plot));
    this.load();
  }

  get timeline() {
    return this.script?.timeline ? timelineNamed(this.script.timeline) : null;
  }

  get position() {
    return this.timeline?.position ?? 0;
  }

  get marks() {
    const marks = this.script ? [this.script, ...this.layers].flatMap(({ marks }) => marks) : [];
    return [...marks.flatMap((mark) => (mark === this.points?.mark ? this.points.parts : mark)), ...this.sketch];
  }

  get view() {
    return this.dragged?.view ?? { turn: Number(textOf("turn")), tilt: Number(textOf("tilt")) };
  }

  /** The pixel of the flat picture that is seen at a pixel. Null beside a surface. */
  flatPixel(x, y) {
    return this.surface ? this.surface.unproject(x, y) : [x, y];
  }

  /** The place on the axes that is seen at a pixel, or null outside them. */
  placeAt(x, y) {
    const [axes, flat] = [axesOf(this.plot), this.flatPixel(x, y)];
    const isWithin = ({ offset, length }, pixel) => pixel >= offset && pixel <= offset + length;
    if (!flat || !isWithin(axes.x, x) || !isWithin(axes.y, y)) return null;
    return [axes.x.toValue(flat[0]), axes.y.toValue(flat[1])];
  }

  /** Begins a drag, or with null ends it. */
  drag(dragged) {
    Object.assign(this, { dragged, looks: null });
    this.chart.dataset.moving = Boolean(dragged);
    rendered();
  }

  get isZoomed() {
    const { dragmode, xaxis, yaxis } = this.plot.layout ?? {};
    return Boolean(dragmode) && (xaxis?.autorange === false || (yaxis?.scaleanchor && yaxis.autorange === false));
  }

  load() {
    const { meta: script = null, datarevision = "" } = this.plot.layout ?? {};
    this.fitText();
    // A newer figure is on its way to Plotly.
    if (String(datarevision) !== (this.chart.dataset.revision ?? "")) return;
    if (script !== this.script) {
      const mark = script?.marks.find(({ kind }) => kind === "points");
      this.timeline?.listeners.delete(this.draw);
      const urls = (script?.marks ?? []).flatMap(({ url }) => url ?? []);
      const downloads = new Map(urls.map((url) => [url, pathsAt(url) ?? this.downloads.get(url)]));
      Object.assign(this, { script, downloads, points: mark && new Points(mark, downloads.get(mark.url)) });
      this.timeline?.listeners.add(this.draw);
      if (script?.frames) this.timeline.load(script.frames);
    }
    this.chart.dataset.loading = false;
    this.draw();
  }

  /** Plotly lays text out itself, so larger type has to go through it. */
  fitText() {
    const size = Math.round(12 * this.theme.scale);
    if (this.plot.layout?.font && this.plot.layout.font.size !== size)
      window.Plotly.relayout(this.plot, { "font.size": size });
  }

  /** Takes up changes of theme, flags and layers. */
  update() {
    const holders = all(`[data-layer-of="${this.chart.dataset.chart}"]`);
    // During a drag the next layer is always on its way, so the last one stays.
    const outdated = this.dragged ? "[data-status=failed]" : "[aria-busy=true], [data-status=failed]";
    const layers = holders
      .filter((holder) => isShown(holder) && !holder.closest(outdated))
      .map(({ dataset }) => dataset.layer);
    const theme = currentTheme();
    const flags = this.marks.filter(({ when }) => when).map(({ when }) => textOf(when));
    const looks = JSON.stringify([theme, flags, this.view, isShown(this.chart)]) + layers.join();
    if (looks === this.looks) return;
    Object.assign(this, { looks, theme, layers: layers.map((text) => JSON.parse(text)).filter(Boolean) });
    this.fitText();
    this.draw();
  }

  draw = () => {
    if (!this.plot.isConnected) this.timeline?.listeners.delete(this.draw);
    const axes = this.plot.isConnected && isShown(this.chart) && axesOf(this.plot);
    if (!axes || this.chart.dataset.loading !== "false") return;
    const { surface, drawings } = this.drawingsAt(this.position, this.theme);
    this.surface = surface;
    this.painter.paint(drawings, axes);
    if (!this.script) return;
    // Plotly strips empty objects from a layout.
    for (const [id, texts] of [this.script, ...this.layers].flatMap(({ captions = {} }) => Object.entries(captions))) {
      const element = document.getElementById(id);
      if (element) setText(element, texts[Math.min(Math.round(this.position), texts.length - 1)]);
    }
  };

  /** The surface that the marks lie on, if any, and the drawings from the bottom up, as a Painter takes them. */
  drawingsAt(position, theme) {
    const { downloads, dragged, plot } = this;
    const marks = this.marks.filter(({ when }) => !when || textOf(when) === "1");
    const sceneOf = (mark) => ({ position, theme, downloads, dragged, axes: axesOf(plot, mark.axes) });
    const [relief, basins] = [marks.find(({ surface }) => surface), marks.find(({ kind }) => kind === "regions")];
    const surface = relief && surfaceOf(relief, basins, sceneOf(relief), this.view);
    const drawings = marks.flatMap((mark) => {
      const scene = sceneOf(mark);
      if (!scene.axes) return [];
      const draw = (flat) => drawMark(mark, { ...scene, renderer: surface ? new DrapedRenderer(flat, surface) : flat });
      return { key: [mark, momentOf(mark, scene), scene.axes.key, theme], draw };
    });
    if (surface) drawings.unshift({ key: surface, draw: (flat) => surface.drawOn(flat) });
    return { surface, drawings };
  }

  /** For an export. */
  paint(renderer, position, theme) {
    for (const { draw } of this.drawingsAt(position, theme).drawings) draw(renderer);
  }
}

export const isAnyDragged = () => all("[data-chart]").some((chart) => overlayOf(chart)?.dragged);
export const isAnyZoomed = () => all("[data-chart]").some((chart) => overlayOf(chart)?.isZoomed);

export function updateOverlays() {
  for (const chart of all("[data-chart]")) {
    const plot = chart.querySelector(".js-plotly-plot");
    if (plot?.on && overlays.get(chart)?.plot !== plot) overlays.set(chart, new Overlay(chart, plot));
    overlays.get(chart)?.update();
  }
}
