// The player of components/ui/player.py. Its position counts frames and is fractional between them.
// The nearest frame of a view's own timeline is the `step` of the shown settings.
import { all, assign, clamp, delegate, isShown, prefersStillness, rendered, setText } from "../state/dom.mjs";
import { frameOf, framesOf } from "../state/readings.mjs";
import { dispatch, state } from "../state/store.mjs";

const GLIDE_SECONDS = 0.25;
const LONGEST_PLAY_SECONDS = 12;
const timelines = new Map();

class Timeline {
  frames = { identity: null, names: [""], values: [0] };
  position = 0;
  /** Where it is heading, and how many frames a second; null at rest. */
  motion = null;
  listeners = new Set();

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
    const playsOn = this.motion?.plays && !(this.isLinked && "step" in state.shown.query);
    this.motion = null;
    this.position = playsOn ? 0 : this.linkedFrame;
    if (playsOn) this.play();
    else this.show(this.position);
  }

  /** Follows a step that a link, a lesson or the Back button has set. */
  followLink() {
    const frame = this.linkedFrame;
    if (!this.isLinked || frame === (this.motion?.followsLink ? this.motion.to : Math.round(this.position))) return;
    this.move({ to: frame, rate: Math.max(2, Math.abs(frame - this.position)), followsLink: true });
  }

  show(position, followsLink = false) {
    this.position = clamp(position, 0, this.last);
    const { identity, values } = this.frames;
    const frame = Math.round(this.position);
    if (!followsLink && this.isLinked && frame !== this.linkedFrame)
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
    let before = performance.now();
    const advance = () => {
      if (this.motion !== motion) return;
      const now = performance.now();
      const speed = motion.plays ? Number(this.element?.querySelector("select").value ?? 1) : 1;
      const reach = ((now - before) / 1000) * motion.rate * speed;
      before = now;
      exact = prefersStillness() && !motion.plays ? motion.to : clamp(motion.to, exact - reach, exact + reach);
      if (exact === motion.to) this.motion = null;
      this.show(prefersStillness() ? Math.floor(exact) : exact, motion.followsLink);
      if (this.motion) requestAnimationFrame(advance);
      else rendered();
    };
    advance();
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
    const rate = Math.max(Number(this.element.dataset.rate), this.last / LONGEST_PLAY_SECONDS);
    this.move({ to: this.last, rate, plays: true });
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
    timelineAround(element).showControls();
    timelineAround(element).followLink();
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
delegate("input", "[data-timeline] input", (slider) => {
  const timeline = timelineAround(slider);
  timeline.motion = null;
  timeline.show(Number(slider.value));
});
delegate("change", "[data-timeline] input", (slider) => timelineAround(slider).stepBy(0));
