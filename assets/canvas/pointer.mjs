// Hovering over and clicking on an overlay: a row's values, picking a point, jumping to a frame.

import { create, delegate, onAction } from "../state/dom.mjs";
import { change, textOf } from "../state/settings.mjs";
import { axesOf } from "./axes.mjs";
import { overlayOf } from "./overlay.mjs";
import { nearest } from "./player.mjs";

const HOVER_AFTER = 60;
const tooltip = document.body.appendChild(create("dl", { className: "tooltip", hidden: true }));
let hover = null;

export function pixelOf(chart, { clientX, clientY }) {
  const { left, top } = chart.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

function rowAt(chart, event) {
  const overlay = overlayOf(chart);
  const reach = event.pointerType === "touch" ? 24 : 10;
  return overlay?.points?.find(axesOf(overlay.plot), overlay.position, ...pixelOf(chart, event), reach) ?? null;
}

function endHover() {
  clearTimeout(hover);
  hover = null;
  tooltip.hidden = true;
}

async function describe(chart, event, mine) {
  const row = rowAt(chart, event);
  if (row === null) return;
  const response = await fetch(`${overlayOf(chart).points.mark.describe}&row=${row}`).catch(() => null);
  const cells = response?.ok ? await response.json() : [];
  if (hover !== mine || !cells.length) return;
  tooltip.replaceChildren(...cells.flatMap(([name, value]) => [create("dt", {}, name), create("dd", {}, value)]));
  tooltip.hidden = false;
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 4)}px`;
  tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
}

delegate("pointermove", "body", (_, event) => {
  endHover();
  const chart = event.target.closest("[data-chart]");
  if (!chart || event.buttons || !overlayOf(chart)?.points?.mark.describe) return;
  const mine = (hover = setTimeout(() => describe(chart, event, mine), HOVER_AFTER));
});
for (const type of ["scroll", "wheel", "keydown"]) addEventListener(type, endHover, { passive: true });

function click(chart, event) {
  const overlay = overlayOf(chart);
  const cursor = overlay?.script?.marks.find(({ kind }) => kind === "cursor");
  const pick = overlay?.points?.mark.pick;
  if (cursor) {
    const pixels = cursor.x.map(([x]) => axesOf(overlay.plot).x.toPixel(x));
    overlay.timeline.glideTo(nearest(pixels, pixelOf(chart, event)[0]));
  } else if (pick) {
    const row = rowAt(chart, event);
    if (row !== null || textOf(pick) !== "") change({ [pick]: row === null ? null : String(row) });
  }
}

// Plotly covers the page while a button is down, so a click is told from a drag here.
delegate("pointerdown", "[data-chart]", (chart, down) => {
  if (down.button || down.target.closest(".legend")) return;
  const release = (up) => Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 5 && click(chart, up);
  addEventListener("pointerup", release, { once: true });
});

onAction("follow-any", () => {
  const { rows } = overlayOf(document.querySelector('[data-chart="stage"]')).points;
  change({ point: String(rows[Math.floor(Math.random() * rows.length)]) });
});
