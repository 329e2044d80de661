// Reads and changes the settings, which are text. Python judges the values.
import { textIn } from "./readings.mjs";
import { dispatch, facts, state } from "./store.mjs";

export const textOf = (name) => textIn(state, facts, name);

/** The items of a setting that is a list. */
export const itemsOf = (name) => textOf(name).split(",").filter(Boolean);

/** The name of the feed that filled `element`, or the nearest element around it. */
function feedThatDrew(element) {
  if (!element) return undefined;
  const { feeds } = state.config;
  return (
    Object.keys(feeds).find((name) => feeds[name].fills.includes(element.id)) ?? feedThatDrew(element.parentElement)
  );
}

/** `source` is the element that the user chose from. A choice from one that shows other data is ignored. */
export function change(changes, source) {
  dispatch({ type: "changed", changes, time: performance.now(), feed: feedThatDrew(source) });
}

export const visit = (search) => dispatch({ type: "visited", search });
