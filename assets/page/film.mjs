// The run as a film, drawn by the stage's own code. The browser records a video; a GIF is made by the server.
import { axesOf } from "../canvas/axes.mjs";
import { CanvasRenderer } from "../canvas/renderers.mjs";
import { clamp, create } from "../state/dom.mjs";
import { asPng, canvasOf, paintCell, sheetOf } from "./sheet.mjs";

const [MOST_WIDTH, MOST_HEIGHT] = [1440, 1080];
/** In seconds: a step, the least and the most for all steps, and the stills before and after them. */
const [STEP, SHORTEST, LONGEST, OPENING, CLOSING] = [0.6, 2, 8, 0.8, 1.6];
/** Best first: slide programs play H.264. */
const VIDEO_TYPES = ["video/mp4;codecs=avc1", "video/webm"];
const VIDEO_RATE = 30;

/** What a chart's backdrop depends on. The backdrop is drawn once, and the marks for every frame. */
function framingOf({ script, plot }) {
  const { x, y } = axesOf(plot);
  return [script, x.toPixel(0), x.slope, y.toPixel(0), y.slope];
}

/** Gives a canvas, the film's length, and `drawAt`, which draws a moment and says whether the picture has changed. */
export async function filmOf(overlays, signal) {
  const framing = overlays.flatMap(framingOf);
  const { last } = overlays[0].timeline;
  const sheet = await sheetOf(overlays, [0], true);
  const scale = Math.min(MOST_WIDTH / sheet.width, MOST_HEIGHT / sheet.height);
  const backdrop = await canvasOf(sheet, scale);
  const canvas = create("canvas", { width: backdrop.width, height: backdrop.height });
  const context = canvas.getContext("2d");
  const moving = clamp(last * STEP, SHORTEST, LONGEST);
  let drawn = null;

  function drawAt(seconds) {
    signal.throwIfAborted();
    if (overlays.flatMap(framingOf).some((part, at) => part !== framing[at]))
      throw new Error("The stage changed meanwhile.");
    // Most of the movement is in the first steps, so a long run lingers on them.
    const position = last * clamp((seconds - OPENING) / moving, 0, 1) ** (last * STEP > LONGEST ? 2 : 1);
    const isNew = position !== drawn;
    drawn = position;
    context.resetTransform();
    context.drawImage(backdrop, 0, 0);
    for (const { overlay, left, top } of sheet.cells) {
      context.setTransform(scale, 0, 0, scale, scale * left, scale * top);
      paintCell(new CanvasRenderer(context), overlay, position);
    }
    return isNew;
  }
  return { canvas, seconds: OPENING + moving + CLOSING, drawAt };
}

/** PNG files, one after another, as components/exports/film.py reads them. */
export async function framesOf({ canvas, seconds, drawAt }, secondsEach) {
  const files = [];
  for (let moment = 0; moment < seconds; moment += secondsEach)
    files.push(drawAt(moment) ? await asPng(canvas) : files.at(-1));
  return new Blob(files);
}

/** A recorder takes the time from the clock, so this lasts as long as the film. */
export async function videoOf({ canvas, seconds, drawAt }) {
  const mimeType = VIDEO_TYPES.find((type) => window.MediaRecorder?.isTypeSupported(type));
  if (!mimeType) throw new Error("This browser records no video.");
  drawAt(0);
  const recorder = new MediaRecorder(canvas.captureStream(VIDEO_RATE), { mimeType, videoBitsPerSecond: 6e6 });
  const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  const began = performance.now();
  recorder.start();
  try {
    for (let moment = 0; moment < seconds; moment = (performance.now() - began) / 1000) {
      // Either would leave a video with most of its frames missing.
      if (document.hidden) throw new Error("Keep this tab in front while it records.");
      if (recorder.state !== "recording") throw new Error("The browser stopped recording.");
      drawAt(moment);
      await new Promise((resume) => setTimeout(resume, 1000 / VIDEO_RATE / 2));
    }
  } finally {
    recorder.stop();
  }
  return new Blob([await recorded], { type: mimeType.split(";")[0] });
}
