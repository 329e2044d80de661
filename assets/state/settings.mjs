// The tab's settings as text, its upload, and the link and history that follow them. Python judges the values.

const MERGE_EDITS_WITHIN = 800;

export const state = {
  config: null,
  /** What the user has asked for: { query, upload }. */
  wanted: null,
  /** The last of those that the view could show. */
  shown: null,
  /** What the server chose for settings left open, and other facts about what is shown, by feed. */
  facts: {},
};

const listeners = [];
let lastEdit = { names: "", time: 0 };
let addsHistory = false;

/** The listener is told whether the user made the change. */
export const onChange = (listener) => listeners.push(listener);
const announce = (byUser) => listeners.forEach((listener) => listener(byUser));

export function textOf(name) {
  const asked = state.wanted.query[name];
  const fact = Object.values(state.facts).find((facts) => name in facts)?.[name];
  const fallback = state.config.settings[name]?.default ?? "";
  // A number that is left to the data shows as the number that was chosen.
  return (asked === "auto" && !fallback ? fact : asked) ?? fact ?? fallback;
}

/** The items of a setting that is a list. */
export const itemsOf = (name) => textOf(name).split(",").filter(Boolean);

/** `query` with `changes`, less the settings that those make meaningless. */
export function patched(query, changes) {
  const kept = Object.entries(query).filter(
    ([name]) => !state.config.settings[name].clearedBy.some((cause) => cause in changes),
  );
  return Object.fromEntries(
    Object.entries({ ...Object.fromEntries(kept), ...changes }).filter(([, text]) => text !== null),
  );
}

export function change(changes, from = state.wanted) {
  const edit = { names: Object.keys(changes).join(), time: performance.now() };
  // One drag of a slider is one entry in the history.
  const continues = edit.names === lastEdit.names && edit.time - lastEdit.time < MERGE_EDITS_WITHIN;
  go({ ...from, query: patched(from.query, changes) }, !continues);
  lastEdit = edit;
}

export function go(wanted, isNewEntry = true) {
  addsHistory ||= isNewEntry;
  lastEdit = { names: "", time: 0 };
  state.wanted = wanted;
  announce(true);
}

/** Records a setting that changes nothing else, such as the timeline's place. */
export function note(name, text) {
  for (const { query } of [state.wanted, state.shown ?? state.wanted]) query[name] = text;
  if (state.shown === state.wanted) writeHistory();
}

export const linkTo = (query) => `?${new URLSearchParams({ v: state.config.settings.v.default, ...query })}`;

function writeHistory() {
  const { query, upload, standsIn } = state.shown;
  if (standsIn) return;
  const link = Object.keys(query).length ? linkTo(query) : location.pathname;
  const isDifferent = new URL(link, location.href).href !== location.href || upload?.id !== history.state?.upload?.id;
  history[addsHistory && isDifferent ? "pushState" : "replaceState"]({ upload }, "", link);
  addsHistory = false;
}

export function accept(shown) {
  if (state.shown === shown) return;
  state.shown = shown;
  if (shown === state.wanted) writeHistory();
}

/** Goes back to what is on screen or, before anything is, to the link without its bad part. */
export function takeBack(field) {
  const { query, upload } = state.wanted;
  const { view, present } = query;
  if (state.shown && state.shown !== state.wanted) state.wanted = state.shown;
  else if (field in query) state.wanted = { upload, query: patched(query, { [field]: null }) };
  else
    state.wanted = {
      upload: null,
      query: patched({}, { view: view ?? null, present: present ?? null }),
      standsIn: true,
    };
  announce(false);
}

export function queryOf(search) {
  const pairs = [...new URLSearchParams(search)].filter(([name]) => Object.hasOwn(state.config.settings, name));
  const query = Object.fromEntries(pairs);
  // A link that names only a lesson's stop means that stop's settings.
  const isBare = pairs.every(([name]) => ["v", "lesson", "stop", "present"].includes(name));
  const stops = isBare && Object.hasOwn(state.config.lessons, query.lesson) ? state.config.lessons[query.lesson] : [];
  return { ...stops[(query.stop ?? 1) - 1], ...query };
}

function readLocation() {
  const { opened } = state.config;
  const query = opened && !location.search && !history.state ? { sample: "upload" } : queryOf(location.search);
  addsHistory = false;
  go({ query, upload: history.state?.upload ?? opened }, false);
}

export function start(config) {
  state.config = config;
  addEventListener("popstate", readLocation);
  readLocation();
}
