// The Export menu: files from the server, and pictures and films, which only the browser has drawn.
import { axesOf } from "../canvas/axes.mjs";
import { overlayOf } from "../canvas/overlay.mjs";
import { all, create, delegate, isDisplayed, onAction, save } from "../state/dom.mjs";
import { say } from "../state/messages.mjs";
import { nearest } from "../state/readings.mjs";
import { fetchOk } from "../state/requests.mjs";
import { textOf } from "../state/settings.mjs";
import { dispatch } from "../state/store.mjs";
import { filmOf, framesOf, videoOf } from "./film.mjs";
import { asPng, canvasOf, sheetOf, titleOf } from "./sheet.mjs";

const FILMSTRIP_STEPS = [0, 1, 3, 5];

const drawnIn = (selector) =>
  all(`${selector} [data-chart]`)
    .filter(isDisplayed)
    .map(overlayOf)
    .filter((overlay) => overlay && axesOf(overlay.plot));
const stages = () => drawnIn(".stage").filter(({ timeline }) => timeline);
const demand = (more) => dispatch({ type: "demanded", feed: "export", more });

function saveBlob(blob, subject, format) {
  const address = URL.createObjectURL(blob);
  const stem = textOf("view") === "explore" ? textOf("file_stem") : textOf("view");
  save(address, `${stem}-${subject}.${format}`);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

delegate("click", "[data-export]", ({ dataset }) => demand({ export: dataset.export }));

// Pictures

const chooser = () => document.getElementById("chart-to-save");

/** The menu lists the stage, the filmstrip, and every other chart on the page as it is now. */
function listCharts() {
  const [{ value: chosen }, onStage] = [chooser(), stages()];
  const others = drawnIn("main").filter((overlay) => !onStage.includes(overlay));
  const isFilmstrip = textOf("view") !== "theory";
  const choices = [
    ...(onStage.length ? [["stage", "The stage"]] : []),
    ...(onStage.length && isFilmstrip ? [["filmstrip", "Steps 0, 1, 3 and 5"]] : []),
    ...others.map((overlay) => [overlay.chart.dataset.chart, titleOf(overlay)]),
  ];
  chooser().replaceChildren(
    ...choices.map(([value, text]) => create("option", { value, selected: value === chosen }, text)),
  );
}
delegate("click", "#export-menu > summary", listCharts);

onAction("save-picture", async ({ dataset: { format } }) => {
  const subject = chooser().value;
  const isOfStage = subject === "stage" || subject === "filmstrip";
  const overlays = isOfStage ? stages() : drawnIn("main").filter(({ chart }) => chart.dataset.chart === subject);
  if (!overlays.length) return say("That chart is not on the page now.");
  const [{ timeline, position }] = overlays;
  const strip = () => new Set(FILMSTRIP_STEPS.map((step) => nearest(timeline.frames.values, step)));
  const sheet = await sheetOf(overlays, subject === "filmstrip" ? [...strip()] : [Math.round(position)]);
  saveBlob(format === "png" ? await asPng(await canvasOf(sheet, 2)) : sheet.blob, subject, format);
});

// Films

let filming = null;
onAction("stop-filming", () => filming.abort());

/** Carries out a button whose `make` is given the film of the stage. `doing` is said meanwhile. */
const withFilm = (make, doing) => async (button) => {
  if (!stages().length) return say("There is no run on the page to film.");
  filming?.abort();
  const { signal } = (filming = new AbortController());
  say(doing, [{ label: "Cancel", action: "stop-filming" }]);
  try {
    await make(await filmOf(stages(), signal), button.dataset, signal);
    dispatch({ type: "dismissed" });
  } catch (error) {
    if (!signal.aborted) say(`The animation could not be made. ${error.message}`);
  }
};

let lastFrames = "";

async function saveGif(film, { frameSeconds }, signal) {
  const body = await framesOf(film, Number(frameSeconds));
  const sent = await fetchOk(`upload?name=frames&replaces=${lastFrames}`, { method: "POST", body, signal });
  lastFrames = (await sent.json()).id;
  demand({ export: "gif", other: lastFrames });
}

async function saveVideo(film) {
  const video = await videoOf(film);
  saveBlob(video, "run", video.type.split("/")[1]);
}

onAction("save-gif", withFilm(saveGif, "Drawing the GIF's frames…"));
onAction(
  "save-video",
  withFilm(saveVideo, "Recording the video, which takes as long as it plays. Keep this tab in front."),
);
