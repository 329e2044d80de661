// What a state of machine.mjs means for the page. Everything here is pure.
import { filtered, keyOf, leadOf, publicPart, stopOf } from "./places.mjs";

export const nearest = (values, wanted) =>
  values.reduce((best, value, index) => (Math.abs(value - wanted) < Math.abs(values[best] - wanted) ? index : best), 0);

export const frameOf = (frames, step) => (step === undefined ? frames.start : nearest(frames.values, Number(step)));

/** The frames of the view's own timeline, as they are on screen. */
export const framesOf = ({ config, feeds, shown }) => shown && feeds[leadOf(config, shown)].drawn.reply.frames;

/** Why the feed has nothing to show for the wanted settings, if it was refused or cancelled. */
export function failureOf({ config, feeds, wanted }, name) {
  const { failure } = feeds[name];
  return failure && failure.key === keyOf(config, name, wanted) ? failure : null;
}

/** Whether the feed's part of the page still waits for the wanted settings. */
export function isBehind(state, name) {
  const { config, feeds, wanted } = state;
  return feeds[name].drawn?.key !== keyOf(config, name, wanted) && !failureOf(state, name);
}

/** The view with its defaults, which is shown in place of a link that cannot be. */
export const standIn = ({ wanted, file }) => ({
  query: filtered(wanted.query, (name) => name === "view" || name === "present"),
  file,
});

/** The stand-in cannot be cancelled, since that would leave nothing on screen. */
export function canCancel(state, name) {
  const { config, feeds, shown, wanted } = state;
  const isStandIn =
    !shown && Object.keys(publicPart(config, wanted.query)).every((each) => each in standIn(state).query);
  return Boolean(feeds[name].ask) && !(config.feeds[name].leads && isStandIn);
}

/** The server compares a lesson's other settings. The step is compared here, so that scrubbing needs no request. */
function hasLeftItsStop(state) {
  const { config, shown, visible } = state;
  const [stop, frames] = [shown && stopOf(config, shown.query), framesOf(state)];
  if (!stop) return false;
  const isOtherStep = frames && frameOf(frames, stop.step) !== frameOf(frames, shown.query.step);
  return isOtherStep || visible.some((name) => failureOf(state, name));
}

/** What the server chose for settings left open, and other facts about what is on screen. */
export function factsOf(state) {
  const { config, feeds, wanted, visible } = state;
  const names = [leadOf(config, wanted), ...visible.filter((name) => !config.feeds[name].leads)];
  const facts = names.filter((name) => !failureOf(state, name)).map((name) => feeds[name].drawn?.reply.facts);
  return Object.assign({}, ...facts.reverse(), hasLeftItsStop(state) && { strayed: "1" });
}

/** What a setting's control shows, or a fact. */
export function textIn({ config, wanted }, facts, name) {
  const asked = wanted.query[name];
  const fallback = config.settings[name]?.default ?? "";
  // A number that is left to the data shows as the number that was chosen.
  return (asked === "auto" && !fallback ? facts[name] : asked) ?? facts[name] ?? fallback;
}

/** Whether each setting or fact has one of its allowed values, as `controls.when` writes them. */
export const holds = (conditions, textOf) =>
  Object.entries(conditions).every(
    ([name, allowed]) => allowed.includes(textOf(name)) || (allowed.includes("*") && textOf(name) !== ""),
  );
