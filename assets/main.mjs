// Starts the page's browser side once Dash has rendered it, and keeps its parts in step with the settings.
import { showSettings } from "./state/controls.mjs";
import { onRender, rendered } from "./state/dom.mjs";
import "./page/exports.mjs";
import { updateOverlays } from "./canvas/overlay.mjs";
import { updateFeeds } from "./state/feeds.mjs";
import "./page/keys.mjs";
import { showTool } from "./canvas/gestures.mjs";
import { updateTimelines } from "./canvas/player.mjs";
import { showLesson } from "./page/lessons.mjs";
import { showQrCode } from "./page/share.mjs";
import { forgetAwaitedFile } from "./page/upload.mjs";
import { onChange, start, state } from "./state/settings.mjs";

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
  updateOverlays();
  showTool();
  showLesson();
  showQrCode();
});

onChange((byUser) => {
  if (byUser) forgetAwaitedFile();
  rendered();
});
rendered();
