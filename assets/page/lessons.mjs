// Turns a lesson's stops here rather than on the server, so that quick presses of a clicker all count.
import { timelineNamed } from "../canvas/player.mjs";
import { all, assign, isDisplayed, onAction, prefersStillness } from "../state/dom.mjs";
import { stopOf } from "../state/places.mjs";
import { textOf, visit } from "../state/settings.mjs";
import { state } from "../state/store.mjs";

const SECONDS_TO_FINISH = 0.4;

const stopAfter = (by) => Number(textOf("stop")) + by;
const exists = (stop) => Boolean(stopOf(state.config, { lesson: textOf("lesson"), stop }));

function goTo(place) {
  visit(place);
  scrollTo(0, 0);
}

/** The timeline that the stop plays by itself, if any. */
function playedTimeline() {
  const play = textOf("lesson") && textOf("play");
  const element = play && all(play === "run" ? ".timeline.main" : `[data-timeline="${play}"]`).find(isDisplayed);
  return element ? timelineNamed(element.dataset.timeline) : null;
}

/** Whether the stop's run is playing, or is about to. */
function isUnderWay() {
  const timeline = playedTimeline();
  if (!timeline) return false;
  return Boolean(timeline.motion?.plays) || (timeline.visits !== state.visits && !prefersStillness());
}

/** As on a slide, going on from a stop that is still playing first ends it, or its words would never be seen. */
function finishPlaying() {
  const timeline = playedTimeline();
  const { plays, followsLink, to } = timeline?.motion ?? {};
  if (!plays || !followsLink) return false;
  timeline.move({ to, followsLink, rate: timeline.last / SECONDS_TO_FINISH });
  return true;
}

onAction("turn-lesson", ({ dataset }) => {
  const by = Number(dataset.by);
  if (by > 0 && finishPlaying()) return;
  if (exists(stopAfter(by))) goTo({ lesson: textOf("lesson"), stop: stopAfter(by) });
});

function followingLesson() {
  const names = Object.keys(state.config.lessons);
  return names[names.indexOf(textOf("lesson")) + 1];
}

// It has no key, so that one press too many of a clicker stays on the takeaway.
onAction("next-lesson", () => goTo({ lesson: followingLesson() }));

// The stage gives up the height that the lesson's words take.
const heightOfWords = new ResizeObserver(([{ target }]) =>
  requestAnimationFrame(() => target.parentElement.style.setProperty("--above", `${target.offsetHeight}px`)),
);

export function showLesson() {
  heightOfWords.observe(document.getElementById("lesson"));
  const { classList, dataset } = document.documentElement;
  const [isInLesson, isPlaying] = [exists(stopAfter(0)), isUnderWay()];
  classList.toggle("in-lesson", isInLesson);
  classList.toggle("panel-first", textOf("focus") !== "");
  assign(dataset, { focus: textOf("focus"), underWay: isPlaying });
  const leadsOn = isInLesson && !isPlaying && !exists(stopAfter(1)) && Boolean(followingLesson());
  assign(document.getElementById("next-lesson"), { hidden: !leadsOn });
  const isPresenting = textOf("present") === "1";
  for (const [id, by, pageKey, arrow] of [
    ["lesson-back", -1, "PageUp", "ArrowLeft"],
    ["lesson-next", 1, "PageDown", "ArrowRight"],
  ]) {
    // A disabled button would drop the keyboard's focus.
    const ariaKeyShortcuts = isPresenting ? `${pageKey} ${arrow}` : pageKey;
    const canTurn = exists(stopAfter(by)) || (by > 0 && isPlaying);
    assign(document.getElementById(id), { ariaDisabled: !canTurn, ariaKeyShortcuts });
  }
}
