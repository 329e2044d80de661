// Holds the machine's present state. Nothing but `dispatch` changes it.
import { rendered } from "./dom.mjs";
import { initial, next } from "./machine.mjs";
import { factsOf } from "./readings.mjs";

export let state = null;
export let facts = {};

function enter(newState) {
  state = newState;
  facts = factsOf(state);
  rendered();
}

/** `arrival` is the first event, since a state without an address has no wanted place. */
export const start = (config, arrival) => enter(next(initial(config), arrival));

export function dispatch(event) {
  if (state) enter(next(state, event));
}
