// Gestures on the stage become settings: strokes of a drawing, and sinks. Python turns strokes into points.

import { delegate, onAction } from "../state/dom.mjs";
import { say } from "../state/messages.mjs";
import { change, itemsOf, textOf } from "../state/settings.mjs";
import { axesOf } from "./axes.mjs";
import "./dragging.mjs";
import { overlayOf } from "./overlay.mjs";
import { asText, followPointer, pixelOf } from "./pointer.mjs";

const BRUSH_PIXELS = 18;
const DEFAULT_SINK_PIXELS = 30;
const MOST_VERTICES = 60;

const stage = () => overlayOf(document.querySelector('[data-chart="stage"]'));
// A stroke erases points by where they begin, so the eraser works at step 0, where that is what the stage shows.
const isErasing = () => textOf("tool") === "erase";
const store = (name, items) =>
  change({ [name]: items.join() || null, ...(isErasing() && { step: "0" }) }, stage().plot);
const isToolInHand = () => textOf("tool") !== "move" && textOf("picture") === "plane";
const distance = ([x0, y0], [x1, y1]) => Math.hypot(x1 - x0, y1 - y0);

/** A drag from inside a sink resizes it and a click removes it. Elsewhere both make a new one. */
function sinkGesture(start, pixel) {
  const sinks = itemsOf("sinks").map((text) =>
    text
      .trim()
      .split(/[_\s]+/)
      .map(Number),
  );
  const held = sinks.find((sink) => distance(sink, start) <= sink[2]);
  const centre = held?.slice(0, 2) ?? start;
  const radiusAt = (end) => (distance(start, end) > 4 * pixel ? Math.max(pixel, distance(centre, end)) : 0);
  return {
    sketch: (path) => [
      { kind: "circle", x: [centre[0]], y: [centre[1]], size: [radiusAt(path.at(-1))], colour: "ink", dashed: true },
    ],
    finish(path) {
      const radius = radiusAt(path.at(-1)) || (held ? 0 : DEFAULT_SINK_PIXELS * pixel);
      const others = itemsOf("sinks").filter((_, index) => sinks[index] !== held);
      store("sinks", radius ? [...others, asText([...centre, radius], pixel)] : others);
    },
  };
}

function strokeGesture(tool, pixel) {
  const verticesOf = (path) => {
    if (tool === "outlier") return [path.at(-1)];
    if (tool === "bridge") return [path[0], path.at(-1)];
    const kept = [path[0]];
    for (const vertex of path) if (distance(vertex, kept.at(-1)) > (BRUSH_PIXELS * pixel) / 2) kept.push(vertex);
    return kept.filter((_, index) => index % Math.ceil(kept.length / MOST_VERTICES) === 0);
  };
  return {
    sketch(path) {
      const [x, y] = [0, 1].map((column) => verticesOf(path).map((vertex) => vertex[column]));
      const isBrush = tool === "spray" || tool === "erase";
      return [
        { kind: isBrush ? "dots" : "curve", x, y, size: BRUSH_PIXELS, colour: "ink", opacity: isBrush ? 0.2 : 1 },
      ];
    },
    finish: (path) =>
      store("strokes", [
        ...itemsOf("strokes"),
        `${tool}_${asText([BRUSH_PIXELS * pixel, ...verticesOf(path).flat()], pixel)}`,
      ]),
  };
}

function begin(down) {
  const chart = down.target.closest?.('[data-chart="stage"]');
  if (!chart || down.button || !isToolInHand()) return;
  down.stopPropagation();
  const overlay = overlayOf(chart);
  if (isErasing() && overlay.position > 0) {
    overlay.timeline.glideTo(0);
    say("The eraser works on the points where they begin, so the stage has gone back to step 0. Erase them here.");
    return;
  }
  const { x, y } = axesOf(overlay.plot);
  const placeOf = (event) => pixelOf(chart, event).map((pixel, column) => [x, y][column].toValue(pixel));
  const path = [placeOf(down)];
  const gesture =
    textOf("tool") === "sink" ? sinkGesture(path[0], 1 / x.slope) : strokeGesture(textOf("tool"), 1 / x.slope);
  const show = (sketch) => Object.assign(overlay, { sketch }).draw();
  followPointer({
    move(event) {
      path.push(placeOf(event));
      show(gesture.sketch(path));
    },
    end(isLifted) {
      show([]);
      if (isLifted) gesture.finish(path);
    },
  });
  show(gesture.sketch(path));
}

addEventListener("pointerdown", begin, { capture: true });
delegate("click", 'button[name="tool"][value="erase"]', () => stage().timeline?.glideTo(0));
onAction("undo-stroke", () => store("strokes", itemsOf("strokes").slice(0, -1)));

/** While a tool is in hand, the canvas takes the pointer from Plotly. */
export function showTool() {
  document.documentElement.classList.toggle("drawing", isToolInHand());
}
