// The address and the history follow the shown place, and the tab's storage keeps its files and private settings over a reload.
import { assign, rendered } from "./dom.mjs";
import { linkTo, publicPart } from "./places.mjs";
import { dispatch, start, state } from "./store.mjs";

// WebKit throws after 100 writes to the history in 10 s, or in 30 s in older versions.
const MOST_AT_ONCE = 30;
const THEN_ONE_EVERY = 500;

let [allowance, countedAt, timer] = [MOST_AT_ONCE, 0, null];
let entriesWritten = 0;

/** Storage throws where the user has blocked it. A reload then asks for the file again. */
function withStorage(use) {
  try {
    return use(sessionStorage, `files of ${location.pathname}`);
  } catch {
    return null;
  }
}

const arrival = () => ({
  type: "arrived",
  search: location.search,
  awaited: history.state?.awaited,
  kept: withStorage((storage, key) => JSON.parse(storage.getItem(key))),
});

export function startAtTheAddress(config) {
  const arrive = () => {
    entriesWritten = state.entries;
    dispatch(arrival());
  };
  addEventListener("popstate", arrive);
  // Back can revive a page that the browser had put aside, and the tab may have another file by then.
  addEventListener("pageshow", ({ persisted }) => persisted && arrive());
  start(config, arrival());
}

function mayWrite() {
  const now = performance.now();
  allowance = Math.min(MOST_AT_ONCE, allowance + (now - countedAt) / THEN_ONE_EVERY);
  countedAt = now;
  clearTimeout(timer);
  if (allowance < 1) timer = setTimeout(rendered, (1 - allowance) * THEN_ONE_EVERY + 1);
  return allowance >= 1;
}

let stored = null;
function storeFiles() {
  const { file, files, privates } = state;
  if (files !== stored?.files || privates !== stored?.privates)
    withStorage((storage, key) => storage.setItem(key, JSON.stringify({ file, files, privates })));
  stored = { files, privates };
}

/** While `isMoving`, the steps that the timeline passes are left out. Gives whether the address is up to date. */
function writeAddress(isMoving) {
  const { config, shown, awaited, entries } = state;
  const isPlain = !Object.keys(publicPart(config, shown.query)).length && !config.opened;
  const address = new URL(isPlain ? location.pathname : linkTo(config, shown), location.href).href;
  const isNewEntry = entries !== entriesWritten && address !== location.href;
  if (address !== location.href || JSON.stringify(awaited) !== JSON.stringify(history.state?.awaited ?? null)) {
    if ((isMoving && !isNewEntry) || !mayWrite()) return false;
    allowance--;
    history[isNewEntry ? "pushState" : "replaceState"]({ awaited }, "", address);
  }
  entriesWritten = entries;
  return true;
}

export function showAddress(isMoving) {
  storeFiles();
  const isWritten = state.shown === state.wanted && writeAddress(isMoving);
  assign(document.documentElement.dataset, { address: isWritten ? "written" : "due" });
}
