// Hovering over, clicking on and touching an overlay: a row's values, picking a point or a place, jumping to a frame.

import { create, delegate, onAction } from "../state/dom.mjs";
import { nearest } from "../state/readings.mjs";
import { fetchOk, TAB } from "../state/requests.mjs";
import { change, textOf } from "../state/settings.mjs";
import { dispatch, state } from "../state/store.mjs";
import { axesOf } from "./axes.mjs";
import { overlayOf } from "./overlay.mjs";

const HOVER_AFTER = 60;
/** As Plotly has it. */
export const DOUBLE_CLICK_WITHIN = 300;
const CLICK_PIXELS = 5;
const tooltip = document.body.appendChild(create("dl", { className: "tooltip", hidden: true }));
let hover = null;

export function pixelOf(chart, { clientX, clientY }) {
  const { left, top } = chart.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** Follows a pressed pointer. `end` is told whether it was lifted, rather than cancelled. */
export function followPointer({ move, end }) {
  const listening = new AbortController();
  const { signal } = listening;
  const finish = (event) => {
    listening.abort();
    end(event.type === "pointerup", event);
  };
  if (move) addEventListener("pointermove", move, { signal });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, finish, { signal });
}

/** Numbers as text, to about a tenth of a pixel, which keeps links short. */
export function asText(numbers, pixel) {
  const decimals = Math.min(100, Math.max(0, 1 - Math.floor(Math.log10(pixel))));
  return numbers.map((number) => Number(number.toFixed(decimals))).join("_");
}

export const placeText = (place, { plot }) => asText(place, 1 / axesOf(plot).x.slope);

function rowAt(chart, event) {
  const overlay = overlayOf(chart);
  const reach = event.pointerType === "touch" ? 24 : 10;
  const pixel = pixelOf(chart, event);
  if (!overlay?.points || !overlay.placeAt(...pixel)) return null;
  return overlay.points.find(axesOf(overlay.plot), overlay.position, ...overlay.flatPixel(...pixel), reach);
}

function endHover() {
  clearTimeout(hover);
  hover = null;
  tooltip.hidden = true;
}

function showTooltip(cells, { clientX, clientY }) {
  tooltip.replaceChildren(...cells.flatMap(([name, value]) => [create("dt", {}, name), create("dd", {}, value)]));
  tooltip.hidden = false;
  tooltip.style.left = `${Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 4)}px`;
  tooltip.style.top = `${Math.min(clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
}

/** A server that has lost the run computes it again, for as long as the pointer stays. */
async function describe(chart, event, mine) {
  const row = rowAt(chart, event);
  if (row === null) return;
  const reply = await fetchOk(`${overlayOf(chart).points.mark.describe}&row=${row}&tab=${TAB}`)
    .then((response) => response.json())
    .catch(() => ({ message: "The server cannot be reached." }));
  if (hover !== mine) return;
  if (reply.field === "upload") dispatch({ type: "missedFile", text: reply.message });
  else showTooltip(reply.outputs?.cells ?? [[reply.message ?? "Working…", ""]], event);
  if (reply.state === "working") describe(chart, event, mine);
}

delegate("pointermove", "body", (_, event) => {
  endHover();
  const chart = event.target.closest("[data-chart]");
  if (!chart || event.buttons || !overlayOf(chart)?.points?.mark.describe) return;
  const mine = (hover = setTimeout(() => describe(chart, event, mine), HOVER_AFTER));
});
for (const type of ["scroll", "wheel", "keydown"]) addEventListener(type, endHover, { passive: true });

/** The last click that picked a point: its pointerdown, and how to take it back if it begins a double click. */
let lastPick = null;

/** The changes that a click makes: to the row under it, or else to its place, or else to no row. */
function picked(overlay, down) {
  const { pick: name, drop } = overlay.points.mark;
  const [row, place] = [rowAt(overlay.chart, down), overlay.placeAt(...pixelOf(overlay.chart, down))];
  if (row !== null) return { [name]: String(row) };
  if (drop && place) return { [drop]: placeText(place, overlay) };
  return textOf(name) === "" ? null : { [name]: null };
}

function pick(chart, down) {
  const overlay = overlayOf(chart);
  const changes = picked(overlay, down);
  if (!changes) return;
  const place = state.wanted;
  const choose = () => change(changes, overlay.plot);
  if (overlay.isZoomed) {
    // A double click is likely here, so the choice waits for it.
    const finish = () => [clearTimeout(timer), delete chart.dataset.moving];
    const timer = setTimeout(() => [finish(), choose()], down.timeStamp + DOUBLE_CLICK_WITHIN - performance.now());
    chart.dataset.moving = true;
    lastPick = { down, takeBack: finish };
  } else {
    choose();
    lastPick = { down, takeBack: () => dispatch({ type: "returned", place, isNewEntry: false }) };
  }
}

function click(chart, down) {
  const overlay = overlayOf(chart);
  const cursor = overlay?.script?.marks.find(({ kind }) => kind === "cursor");
  if (cursor) {
    const pixels = cursor.x.map(([x]) => axesOf(overlay.plot).x.toPixel(x));
    overlay.timeline.glideTo(nearest(pixels, pixelOf(chart, down)[0]));
  } else if (overlay?.points?.mark.pick) pick(chart, down);
}

export const areClose = (one, other) =>
  Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) < CLICK_PIXELS;

// Plotly covers the page while a button is down, so a click is told from a drag here.
delegate("pointerdown", "[data-chart]", (chart, down) => {
  if (down.button || down.target.closest(".legend")) return;
  const first = lastPick;
  lastPick = null;
  if (first && down.timeStamp - first.down.timeStamp < DOUBLE_CLICK_WITHIN && areClose(down, first.down)) {
    first.takeBack();
    return;
  }
  followPointer({ end: (isLifted, up) => isLifted && areClose(up, down) && click(chart, down) });
});

// A finger scrolls the page. Plotly would take it to pan a chart that zooms, which fills most of a phone's screen.
addEventListener(
  "touchstart",
  (event) => event.target.closest(".js-plotly-plot")?.layout.dragmode && event.stopPropagation(),
  { capture: true, passive: true },
);

onAction("follow-any", () => {
  const { points, plot } = overlayOf(document.querySelector('[data-chart="stage"]'));
  change({ point: String(points.rows[Math.floor(Math.random() * points.rows.length)]) }, plot);
});

onAction("new-start", () => change({ start: String(Math.floor(Math.random() * 1e6)) }));
