// Dragging on a chart changes settings: a handle moves a value, and a surface turns.
import { delegate } from "../state/dom.mjs";
import { change } from "../state/settings.mjs";
import { state } from "../state/store.mjs";
import { axesOf } from "./axes.mjs";
import { clampTilt } from "./landscape/surface.mjs";
import { overlayOf } from "./overlay.mjs";
import { areClose, DOUBLE_CLICK_WITHIN, followPointer, pixelOf, placeText } from "./pointer.mjs";

const GRAB_PIXELS = 14;
const DEGREES_A_PIXEL = 0.4;

function turning(overlay, down) {
  const { turn, tilt } = overlay.view;
  return (event) => {
    overlay.dragged.view = {
      turn: Math.round(((((turn + DEGREES_A_PIXEL * (event.clientX - down.clientX)) % 360) + 540) % 360) - 180),
      tilt: Math.round(clampTilt(tilt + DEGREES_A_PIXEL * (event.clientY - down.clientY))),
    };
    return { turn: String(overlay.dragged.view.turn), tilt: String(overlay.dragged.view.tilt) };
  };
}

function moving(overlay, handle) {
  return (event) => {
    const place = overlay.placeAt(...pixelOf(overlay.chart, event));
    if (!place) return null;
    overlay.dragged.place = place;
    const value = handle.whole ? Math.max(1, Math.round(place[0])) : Number(place[0].toPrecision(3));
    return { ...handle.also, [handle.setting]: handle.y.length ? placeText(place, overlay) : String(value) };
  };
}

/** A handle that is a line is grabbed anywhere on its chart. */
function isGrabbed(overlay, handle, [x, y]) {
  if (!handle.y.length) return Boolean(overlay.placeAt(x, y));
  const axes = axesOf(overlay.plot);
  const flat = [axes.x.toPixel(handle.x[0]), axes.y.toPixel(handle.y[0])];
  const seen = overlay.surface ? overlay.surface.project(...flat) : flat;
  return seen && Math.hypot(seen[0] - x, seen[1] - y) < GRAB_PIXELS;
}

const isAskedAbout = (changes) =>
  Object.entries(state.feeds).some(
    ([name, { ask }]) => ask && state.config.feeds[name].fields.some((field) => field in changes),
  );

/**
 * `follow` gives the changes for a pointer event. With `isLive` they are made during the drag, each once the one before
 * has been answered: a newer question would make the page drop every answer until the pointer rests.
 */
function drag(overlay, down, follow, { isLive, startsAtOnce }) {
  let [changes, isSent, isOver] = [null, true, false];
  const send = () => {
    if (!isSent) change(changes, overlay.plot);
    isSent = true;
  };
  const watch = () => {
    const isWaiting = changes && isAskedAbout(changes);
    if (isOver && !isWaiting) return overlay.drag(null);
    if (isLive && !isWaiting) send();
    requestAnimationFrame(watch);
  };
  const move = (event) => {
    if (!changes && !startsAtOnce && areClose(event, down)) return;
    if (!overlay.dragged) {
      overlay.drag({});
      requestAnimationFrame(watch);
    }
    const latest = follow(event);
    if (latest) [changes, isSent] = [latest, false];
    overlay.draw();
  };
  const end = () => {
    send();
    isOver = true;
  };
  followPointer({ move, end });
  // Without the mouse events that would follow, Plotly does not pan.
  down.preventDefault();
  move(down);
}

let lastDown = -Infinity;

delegate("pointerdown", "[data-chart]", (chart, down) => {
  const overlay = overlayOf(chart);
  const isSecondClick = down.timeStamp - lastDown < DOUBLE_CLICK_WITHIN && overlay?.plot.layout.dragmode;
  lastDown = down.timeStamp;
  if (down.button || !overlay?.script || isSecondClick) return;
  const handle = overlay.marks.find((mark) => mark.kind === "handle" && isGrabbed(overlay, mark, pixelOf(chart, down)));
  if (handle) drag(overlay, down, moving(overlay, handle), { isLive: true, startsAtOnce: !handle.y.length });
  else if (overlay.surface) drag(overlay, down, turning(overlay, down), {});
});
