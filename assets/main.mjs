// Starts the page's browser side once Dash has rendered it, and keeps its parts in step with the settings.
import { showSettings } from "./controls.mjs";
import { onRender, rendered } from "./dom.mjs";
import "./exports.mjs";
import { updateFeeds } from "./feeds.mjs";
import { updateFilms } from "./film.mjs";
import "./keys.mjs";
import { showLesson } from "./lessons.mjs";
import { showQrCode } from "./share.mjs";
import { onChange, start, state } from "./state.mjs";
import { updateTimelines } from "./timeline.mjs";
import { showTool } from "./tools.mjs";
import { forgetAwaitedFile } from "./upload.mjs";

onRender(() => {
  const page = document.getElementById("page");
  if (!page) return;
  if (!state.config) {
    start(JSON.parse(page.dataset.config));
    return;
  }
  showSettings();
  updateFeeds();
  // Facts come and go with their feeds.
  showSettings();
  updateTimelines();
  updateFilms();
  showTool();
  showLesson();
  showQrCode();
});

onChange((byUser) => {
  if (byUser) forgetAwaitedFile();
  rendered();
});
rendered();
