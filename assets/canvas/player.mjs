// The player of components/ui/player.py. Its position counts frames and is fractional between them.
// The nearest frame of a view's own timeline is the `step` of the shown settings.
import { all, assign, clamp, delegate, isShown, prefersStillness, rendered, setText } from "../state/dom.mjs";
import { frameOf, framesOf, isBehind } from "../state/readings.mjs";
import { dispatch, state } from "../state/store.mjs";

const GLIDE_SECONDS = 0.25;
/** In milliseconds. */
const [OPENING_PAUSE, LONGEST_FRAME, RESTS_AFTER] = [700, 200, 250];
const LONGEST_PLAY_SECONDS = 12;
const timelines = new Map();

class Timeline {
  frames = { identity: null, names: [""], values: [0] };
  position = 0;
  /** Where it is heading, and how many frames a second; null at rest. */
  motion = null;
  listeners = new Set();
  /** The state's count of visits when this last decided whether to play by itself. */
  visits = 0;

  constructor(name) {
    this.name = name;
  }

  get element() {
    return document.querySelector(`[data-timeline="${this.name}"]`);
  }

  get last() {
    return this.frames.names.length - 1;
  }

  /** Whether these are the frames that the shown step counts. */
  get isLinked() {
    return framesOf(state)?.identity === this.frames.identity && this.element?.classList.contains("main");
  }

  get linkedFrame() {
    return frameOf(this.frames, this.isLinked ? state.shown.query.step : undefined);
  }

  load(frames) {
    const isNew = frames.identity !== this.frames.identity;
    this.frames = frames;
    if (!isNew) return;
    const playsOn = this.motion?.plays && !this.motion.followsLink && !(this.isLinked && "step" in state.shown.query);
    this.motion = null;
    this.position = playsOn ? 0 : this.linkedFrame;
    if (playsOn) this.play();
    else this.show(this.position);
    this.playOnArrival();
  }

  /** Whether these frames belong to the wanted settings. */
  get isCurrent() {
    const feed = this.element?.closest("[data-feed]").dataset.feed;
    if (!feed || state.shown !== state.wanted || isBehind(state, feed)) return false;
    return state.feeds[feed].drawn?.reply.frames?.identity === this.frames.identity;
  }

  /** Plays once for the plain first page, or for a link or stop with `play`. It ends at the link's step, which stays. */
  playOnArrival() {
    if (this.visits === state.visits || !this.isCurrent) return;
    this.visits = state.visits;
    const { query } = state.shown;
    const asked = state.visits === 1 && !Object.keys(query).length ? "run" : query.play;
    if (asked !== (this.isLinked ? "run" : this.name) || prefersStillness()) return;
    this.position = 0;
    const to = this.isLinked ? this.linkedFrame : this.last;
    this.move({ to, rate: this.playingRate, plays: true, followsLink: true, pause: OPENING_PAUSE });
  }

  get playingRate() {
    return Math.max(Number(this.element.dataset.rate), this.last / LONGEST_PLAY_SECONDS);
  }

  /** Follows a step that a link, a lesson or the Back button has set. */
  followLink() {
    const frame = this.linkedFrame;
    if (!this.isLinked || this.motion?.isScrubbed) return;
    if (frame === (this.motion?.followsLink ? this.motion.to : Math.round(this.position))) return;
    this.move({ to: frame, rate: Math.max(2, Math.abs(frame - this.position)), followsLink: true });
  }

  /** Makes the nearest frame the settings' step, unless it `keepsStep`. */
  show(position, keepsStep = false) {
    this.position = clamp(position, 0, this.last);
    const { identity, values } = this.frames;
    const frame = Math.round(this.position);
    if (!keepsStep && this.isLinked && frame !== this.linkedFrame)
      dispatch({ type: "stepped", identity, step: String(values[frame]) });
    this.showControls();
    this.listeners.forEach((listener) => listener());
  }

  showControls() {
    const { element } = this;
    const slider = element?.querySelector("input");
    if (!slider) return;
    const name = this.frames.names[Math.round(this.position)];
    assign(slider, { max: this.last, value: this.position, ariaValueText: name });
    const label = element.querySelector(".frame-name");
    setText(label, name);
    // Room for the longest name keeps the slider still under the pointer.
    assign(label.style, {
      minWidth: `${Math.round(0.9 * Math.max(...this.frames.names.map(({ length }) => length)))}ch`,
    });
    assign(element.querySelector(".play"), { ariaPressed: Boolean(this.motion?.plays) });
    assign(element.dataset, { moving: Boolean(this.motion) });
  }

  move(motion) {
    this.motion = motion;
    let exact = this.position;
    let before = performance.now() + (motion.pause ?? 0);
    const advance = () => {
      if (this.motion !== motion) return;
      const now = Math.max(before, performance.now());
      const speed = motion.plays ? Number(this.element?.querySelector("select").value ?? 1) : 1;
      // A page that is still loading, or in a tab behind another, must not skip what plays by itself.
      const elapsed = motion.pause ? Math.min(now - before, LONGEST_FRAME) : now - before;
      const reach = (elapsed / 1000) * motion.rate * speed;
      before = now;
      exact = prefersStillness() && !motion.plays ? motion.to : clamp(motion.to, exact - reach, exact + reach);
      if (exact === motion.to) this.motion = null;
      this.show(prefersStillness() ? Math.floor(exact) : exact, motion.followsLink);
      if (this.motion) requestAnimationFrame(advance);
      else rendered();
    };
    advance();
  }

  /** The settings follow once the slider rests, since a new step and its address cost more than drawing a frame. */
  scrubTo(position) {
    const motion = (this.motion = { to: Math.round(position), isScrubbed: true });
    this.show(position, true);
    setTimeout(() => this.motion === motion && this.move({ to: this.position, rate: 0 }), RESTS_AFTER);
  }

  glideTo(frame) {
    const to = clamp(frame, 0, this.last);
    this.move({ to, rate: Math.max(1, Math.abs(to - this.position)) / GLIDE_SECONDS });
  }

  stepBy(count) {
    this.glideTo((this.motion && !this.motion.plays ? this.motion.to : Math.round(this.position)) + count);
  }

  play() {
    if (this.position === this.last) this.show(0);
    this.move({ to: this.last, rate: this.playingRate, plays: true });
  }

  commands = {
    play: () => (this.motion?.plays ? this.glideTo(Math.round(this.position)) : this.play()),
    back: () => this.stepBy(-1),
    forward: () => this.stepBy(1),
    first: () => this.glideTo(0),
    last: () => this.glideTo(this.last),
  };
}

export function timelineNamed(name) {
  if (!timelines.has(name)) timelines.set(name, new Timeline(name));
  return timelines.get(name);
}

const timelineAround = (element) => timelineNamed(element.closest("[data-timeline]").dataset.timeline);

export const isViewMoving = () => [...timelines.values()].some(({ motion, isLinked }) => motion && isLinked);

export function updateTimelines() {
  for (const element of all("[data-timeline]")) {
    const speed = element.querySelector("select");
    if (!speed.dataset.ready) Object.assign(speed, { value: "1" }).dataset.ready = "1";
    const timeline = timelineAround(element);
    timeline.showControls();
    timeline.playOnArrival();
    timeline.followLink();
  }
}

/** The timeline that has the focus, or else one that is in sight, or else the view's own. */
export function timelineForKeys(focused) {
  const shown = all("[data-timeline]").filter(isShown);
  const isInSight = (each) => Math.abs(each.getBoundingClientRect().top - innerHeight / 2) < innerHeight / 2;
  const element = focused.closest("[data-timeline]") ?? shown.find(isInSight) ?? shown[0];
  return element && timelineAround(element);
}

delegate("click", "[data-command]", (button) => timelineAround(button).commands[button.dataset.command]());
delegate("input", "[data-timeline] input", (slider) => timelineAround(slider).scrubTo(Number(slider.value)));
delegate("change", "[data-timeline] input", (slider) => timelineAround(slider).stepBy(0));
