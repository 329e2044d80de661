// Starts the page's browser side once Dash has rendered it, and brings every part up to date with the state.
import { showTool } from "./canvas/gestures.mjs";
import { isAnyDragged, isAnyZoomed, updateOverlays } from "./canvas/overlay.mjs";
import { isViewMoving, updateTimelines } from "./canvas/player.mjs";
import "./page/exports.mjs";
import { showFormulas } from "./page/formulas.mjs";
import "./page/keys.mjs";
import { showLesson } from "./page/lessons.mjs";
import { showNames } from "./page/names.mjs";
import { showPresenting } from "./page/present.mjs";
import { showQrCode } from "./page/share.mjs";
import "./page/upload.mjs";
import { showAddress, startAtTheAddress } from "./state/address.mjs";
import { showSettings } from "./state/controls.mjs";
import { onRender, rendered } from "./state/dom.mjs";
import { reportVisibleFeeds, resetZoom, showReplies, showStatuses } from "./state/feeds.mjs";
import { showMessage } from "./state/messages.mjs";
import { reportShown, sendQuestions } from "./state/requests.mjs";
import { state } from "./state/store.mjs";

let visits = 0;

onRender(() => {
  const page = document.getElementById("page");
  if (!page) return;
  if (!state) {
    startAtTheAddress(JSON.parse(page.dataset.config));
    return;
  }
  sendQuestions();
  // A lesson's stop or a link shows the whole picture.
  if (visits !== state.visits && isAnyZoomed()) resetZoom();
  visits = state.visits;
  showReplies();
  reportShown();
  showSettings();
  showNames();
  showStatuses();
  showMessage();
  updateTimelines();
  updateOverlays();
  showTool();
  showLesson();
  showPresenting();
  showFormulas();
  const isMoving = isViewMoving() || isAnyDragged();
  showQrCode(isMoving);
  showAddress(isMoving);
  reportVisibleFeeds();
});
rendered();
