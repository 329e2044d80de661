// The page's state, and the one pure function that changes it. The rest of assets/ sends events and shows the result.
import {
  areOutdated,
  dataOf,
  filtered,
  keyOf,
  leadOf,
  opening,
  patched,
  privatePart,
  publicPart,
  readLink,
  settingsOfData,
  stopOf,
  tableOf,
  UPLOAD,
  usesFile,
  withFile,
} from "./places.mjs";
import { canCancel, factsOf, frameOf, framesOf, holds, isBehind, standIn, textIn } from "./readings.mjs";

const MERGE_EDITS_WITHIN = 800;
const NOT_SAVED = "This is a saved page. It plays what was saved, and other settings need Mean-Shift Lab itself.";
const UNREACHABLE = "The server cannot be reached. This page carries on by itself as soon as it is back.";

/** `config` comes from components/page.py. */
export function initial(config) {
  const feed = {
    /** The open question: { ticket, place, key, fraction, isOverdue }. A reply with any other ticket is ignored. */
    ask: null,
    /** The reply on screen: { place, key, reply }. */
    drawn: null,
    /** A refusal or cancellation: { key, message, retry }. */
    failure: null,
    /** The places that an on-demand feed has still to answer. */
    queue: [],
  };
  return {
    config,
    /** The place (places.mjs) that the user has asked for. */
    wanted: null,
    /** The place that the view's drawn reply answers. It is the same object as `wanted` once the page has caught up. */
    shown: null,
    /** A place whose file the server lacks, and the message that says so: { place, text }. */
    awaited: null,
    /** The file of the last shown place. One that has not been shown yet may still be refused. */
    file: config.opened,
    /** By mark, each file that the tab has shown and the settings that it last had: { file, settings }. */
    files: {},
    /** By `dataOf`, the private settings that each file or sample last had. No link or entry of the history has them. */
    privates: {},
    feeds: Object.fromEntries(Object.keys(config.feeds).map((name) => [name, feed])),
    /** The names of the feeds that are not hidden, and of those among them that can wait to be scrolled to. */
    visible: [],
    deferred: [],
    isCrowded: false,
    /** { text, offers }. An offer has a label, and an event to send or the name of an action. */
    message: null,
    lastEdit: null,
    /** Counts of questions, of entries in the history, and of moves to a whole link. */
    tickets: 0,
    entries: 0,
    visits: 0,
  };
}

/** The state after an event, which is { type, ...details } with a type from `EVENTS`. */
export const next = (state, event) => askWhatIsMissing(catchUp(EVENTS[event.type](state, event)));

const EVENTS = {
  /** The address has changed: a first load, a reload, Back or Forward. `kept` is what the tab has stored. */
  arrived(before, { search, awaited, kept }) {
    const state = {
      ...before,
      file: kept?.file ?? before.file,
      files: { ...before.files, ...kept?.files },
      privates: { ...before.privates, ...kept?.privates },
    };
    const { config, files } = state;
    const { query, mark } = readLink(config, config.opened && !search ? opening(config.opened) : search);
    const held = [config.opened, ...Object.values(config.tables), ...Object.values(files).map(({ file }) => file)];
    const named = mark
      ? (held.find((file) => file?.mark === mark) ?? { mark })
      : (tableOf(config, query) ?? config.opened);
    const arrived = goTo(state, { query, file: usesFile(query) ? named : state.file }, false);
    // The file may have been given again since this entry of the history asked for it.
    const isAwaited = awaited && files[awaited.place.file?.mark]?.file.id === awaited.place.file?.id;
    return { ...(isAwaited ? awaitFile(arrived, awaited) : arrived), visits: state.visits + 1 };
  },

  /** A lesson's stop or another whole link, which keeps the file and the way of presenting. */
  visited(state, { search }) {
    const { config, feeds, wanted } = state;
    const query = patched(config, readLink(config, search).query, { present: wanted.query.present ?? null });
    const retried = Object.keys(feeds).reduce((each, name) => withFeed(each, name, { failure: null }), state);
    return { ...goTo(retried, { query, file: tableOf(config, query) ?? state.file }), visits: state.visits + 1 };
  },

  /** `feed` drew the control, if any did. */
  changed(state, { changes, time, feed }) {
    const { config, feeds, wanted, lastEdit } = state;
    if (config.fixed?.some((name) => name in changes)) return say(state, NOT_SAVED);
    const drawn = feeds[feed]?.drawn;
    if (drawn && areOutdated(config, changes, config.feeds[feed].fields, drawn.place, wanted)) return state;
    const names = Object.keys(changes).join();
    // One drag of a slider is one entry in the history.
    const continues = names === lastEdit?.names && time - lastEdit.time < MERGE_EDITS_WITHIN;
    const from = changes.sample && !wanted.file?.id ? withFile(wanted, state.file) : wanted;
    return { ...change(state, from, changes, !continues), lastEdit: { names, time } };
  },

  /** A place that the machine has itself offered or shown. */
  returned: (state, { place, isNewEntry }) => goTo(state, place, isNewEntry),

  /** The view's timeline, whose frames have this `identity`, has come to another step. */
  stepped(state, { identity, step }) {
    const { config, shown, wanted } = state;
    if (framesOf(state)?.identity !== identity) return state;
    const at = (place) => ({ ...place, query: { ...place.query, step } });
    const isOtherRun = areOutdated(config, { step }, Object.keys(config.settings), shown, wanted);
    return { ...state, shown: at(shown), wanted: isOtherRun ? wanted : at(wanted) };
  },

  uploaded(state, { file }) {
    const { awaited, wanted } = state;
    // A link from before files were marked takes any file.
    if (awaited && (awaited.place.file?.mark ?? file.mark) === file.mark)
      return goTo(state, { query: awaited.place.query, file });
    const { view, panel } = wanted.query;
    const changes = {
      ...opening(file),
      // Whoever is looking at how files are read is left there.
      ...(panel === "table" && !file.isProject && { panel }),
      ...((view === "theory" || file.isProject) && { view: null }),
    };
    const place = withFile(wanted, file);
    if (file.isProject) return change(asSaved(state, file), place, changes);
    const opened = change(state, place, changes);
    if (!awaited) return opened;
    return say({ ...opened, awaited }, "This is not the file that those settings were made for, so they are left out.");
  },

  /** Something other than a feed has found that the server lacks the file. */
  missedFile: (state, { text }) => (isAtRest(state) ? awaitFile(state, { place: state.shown, text }) : state),

  /** An on-demand feed is to run on what is shown, with `more` settings. */
  demanded(state, { feed, more }) {
    const { config, shown, wanted, feeds } = state;
    if (!shown) return state;
    // The click that asks for an export may be what ends the typing of a name, which is then not shown yet.
    const names = dataOf(config, wanted) === dataOf(config, shown) && wanted.query.names;
    const query = { ...shown.query, ...(names && { names }), ...more };
    return withFeed(state, feed, { queue: [...feeds[feed].queue, { ...shown, query }] });
  },

  saw: (state, { visible, deferred }) => ({ ...state, visible, deferred }),

  /** A question has been open for so long that a newer one may replace it. */
  waited: (state, { feed, ticket }) =>
    isOpen(state, feed, ticket) ? withAsk(state, feed, { isOverdue: true }) : state,

  unanswered(state, { feed, ticket }) {
    return isOpen(state, feed, ticket) ? say(withAsk(state, feed, { fraction: 0 }), UNREACHABLE) : state;
  },

  replied(before, { feed, ticket, reply }) {
    if (!isOpen(before, feed, ticket)) return before;
    // When a crowd gathers, every feed waits until the page has said which are in sight.
    const deferred = reply.crowded && !before.isCrowded ? before.visible : before.deferred;
    const heard = { ...before, isCrowded: reply.crowded, deferred };
    const state = before.message?.text === UNREACHABLE ? say(heard, "The server is back.") : heard;
    if (reply.state === "working") return withAsk(state, feed, { fraction: reply.fraction });
    const { ask } = state.feeds[feed];
    return (reply.state === "done" ? draw : refuse)(closeAsk(state, feed), feed, ask, reply);
  },

  cancelled(before, { feed }) {
    const { config, feeds, shown } = before;
    if (!canCancel(before, feed)) return before;
    const state = { ...closeAsk(before, feed), message: null };
    if (config.feeds[feed].onDemand) return state;
    if (config.feeds[feed].leads)
      return { ...state, wanted: shown ?? withPrivate(state, standIn(state)), lastEdit: null };
    return withFeed(state, feed, { failure: { key: feeds[feed].ask.key, message: "Cancelled.", retry: "Compute it" } });
  },

  retried: (state, { feed }) => withFeed(state, feed, { failure: null }),
  said: (state, { text, offers }) => say(state, text, offers),
  dismissed: (state) => ({ ...state, message: null }),
};

const isAtRest = ({ shown, wanted }) => shown === wanted;
const isOpen = ({ feeds }, name, ticket) => feeds[name].ask?.ticket === ticket;
const say = (state, text, offers = []) => ({ ...state, message: { text, offers } });
const withFeed = (state, name, parts) => ({
  ...state,
  feeds: { ...state.feeds, [name]: { ...state.feeds[name], ...parts } },
});
const withAsk = (state, name, parts) => withFeed(state, name, { ask: { ...state.feeds[name].ask, ...parts } });
const closeAsk = (state, name) => withFeed(state, name, { ask: null, queue: state.feeds[name].queue.slice(1) });

// What the user asks for

function want(state, wanted, isNewEntry = true) {
  return { ...state, wanted, awaited: null, message: null, lastEdit: null, entries: state.entries + isNewEntry };
}

/** A place with the private settings that its data last had, whatever it came with. */
function withPrivate({ config, privates }, place) {
  return { ...place, query: { ...publicPart(config, place.query), ...privates[dataOf(config, place)] } };
}

const goTo = (state, place, isNewEntry) => want(state, withPrivate(state, place), isNewEntry);

/** A project opens as it was saved, so the tab forgets what it has done with it since. */
function asSaved(state, file) {
  const { config, files, privates } = state;
  const own = dataOf(config, { query: { sample: UPLOAD }, file });
  return { ...state, files: filtered(files, (mark) => mark !== file.mark), privates: { ...privates, [own]: {} } };
}

function change(state, from, changes, isNewEntry) {
  const { config, files } = state;
  const remembered = changes.sample === UPLOAD && (files[from.file?.mark]?.settings ?? from.file?.opensWith);
  const query = { ...remembered, ...patched(config, from.query, changes) };
  const changed = ("sample" in changes ? goTo : want)(state, { ...from, query }, isNewEntry);
  if (query.lesson || "lesson" in changes || !stopOf(config, from.query)) return changed;
  const search = filtered(from.query, (name) => name === "lesson" || name === "stop");
  return say(changed, "The lesson is about other data, so it has been closed.", [
    { label: "Restore the lesson", event: { type: "visited", search } },
  ]);
}

function awaitFile(state, awaited) {
  const { opened } = state.config;
  const offer = (label, query, file) => ({ label, event: { type: "returned", place: { query, file } } });
  return say({ ...state, awaited }, awaited.text, [
    { label: "Choose the file", action: "pick-file" },
    ...(opened ? [offer(`Open ${opened.name}`, opening(opened), opened)] : []),
    offer("Use a sample", {}, state.file),
  ]);
}

// What the server answers

/** A view's reply and the place that it answers go on screen in one transition. */
function draw(state, name, ask, reply) {
  const { config, wanted, awaited } = state;
  if (!config.feeds[name].leads) return withFeed(state, name, { drawn: { ...ask, reply }, failure: null });
  // Numbers are written as the server read them: "0,3" becomes "0.3".
  const tidied = ({ query, file }) => ({
    query: { ...query, ...filtered(reply.numbers, (field) => query[field] === ask.place.query[field]) },
    file,
  });
  const place = tidied(ask.place);
  const hasNewFile = usesFile(place.query) && place.file?.id !== awaited?.place.file?.id;
  const shown = { ...state, shown: place, wanted: tidied(wanted), awaited: hasNewFile ? null : awaited };
  return remember(withFeed(shown, name, { drawn: { place, key: keyOf(config, name, place), reply }, failure: null }));
}

function refuse(state, name, ask, reply) {
  const { config, wanted } = state;
  const { leads, onDemand } = config.feeds[name];
  const { message, field, answers = [] } = reply;
  const lacksFile = field === "upload";
  const answer = ([label, changes]) => {
    const place = { ...wanted, query: patched(config, wanted.query, changes) };
    return { label, event: { type: "returned", place } };
  };
  const explained = lacksFile
    ? awaitFile(state, { place: wanted, text: message })
    : say(state, message, answers.map(answer));
  if (onDemand) return lacksFile && !isAtRest(state) ? say(state, message) : explained;
  if (ask.key !== keyOf(config, name, wanted)) return state;
  if (leads) return fallBack(lacksFile ? explained : forget(explained), name, reply);
  if (isAtRest(state) && field in wanted.query) return { ...explained, wanted: without(config, wanted, field) };
  const failure = { key: ask.key, message, retry: lacksFile ? "Try again" : "" };
  return withFeed(lacksFile && isAtRest(state) ? explained : state, name, { failure });
}

const without = (config, place, field) => ({ ...place, query: patched(config, place.query, { [field]: null }) });

/** Where to go from settings that a view has refused, best first. */
function waysBack(state, name, field) {
  const { config, feeds, shown, wanted } = state;
  const mended = field in wanted.query && without(config, wanted, field);
  if (!shown) return [mended, withPrivate(state, standIn(state))];
  if (field === "upload" || keyOf(config, name, shown) !== keyOf(config, name, wanted)) return [shown];
  // The fault came in while another view was open. Going back to that view would close this one for good.
  const last = feeds[name].drawn?.place;
  const isSameData = last && last.query.sample === wanted.query.sample && last.file?.id === wanted.file?.id;
  const afresh = { ...wanted, query: patched(config, wanted.query, { sample: wanted.query.sample ?? null }) };
  return [mended, isSameData && last, withPrivate(state, afresh), shown];
}

/** Takes the first way back that is not the refused place over again. With none, the feed shows its failure. */
function fallBack(state, name, { field, message }) {
  const { config, shown, wanted } = state;
  const textOf = ({ query, file }) => JSON.stringify([query, file?.id]);
  const place = waysBack(state, name, field).find(
    (each) => each && (each === shown || textOf(each) !== textOf(wanted)),
  );
  if (place) return { ...state, wanted: place, lastEdit: null };
  return withFeed(state, name, { failure: { key: keyOf(config, name, wanted), message, retry: "Try again" } });
}

/** Keeps the shown file and the private settings, for when the user comes back to them. */
function remember(before) {
  const { config, files, privates, shown } = before;
  const { query, file } = shown;
  const state = { ...before, privates: { ...privates, [dataOf(config, shown)]: privatePart(config, query) } };
  if (!file?.id) return state;
  const settings = query.sample === UPLOAD ? settingsOfData(config, query) : files[file.mark]?.settings;
  return { ...state, file, files: { ...files, [file.mark]: { file, settings } } };
}

/** Drops a file's remembered settings if they are the ones refused, or the file could never be opened again. */
function forget(state) {
  const { config, files, wanted } = state;
  const held = wanted.query.sample === UPLOAD && files[wanted.file?.mark];
  if (!held || JSON.stringify(held.settings) !== JSON.stringify(settingsOfData(config, wanted.query))) return state;
  return { ...state, files: { ...files, [wanted.file.mark]: { ...held, settings: {} } } };
}

// What follows from every event

/** If the view's drawn reply answers the wanted place, that place is shown, less what the view cannot show of it. */
function catchUp(state) {
  const { config, feeds, wanted } = state;
  const lead = leadOf(config, wanted);
  const { drawn } = feeds[lead];
  if (drawn?.key !== keyOf(config, lead, wanted)) return state;
  const facts = factsOf(state);
  const isUsable = (name, text) => holds(config.needs[name]?.[text] ?? {}, (each) => textIn(state, facts, each));
  const query = filtered(wanted.query, isUsable);
  const { frames } = drawn.reply;
  if (frames && "step" in query) query.step = String(frames.values[frameOf(frames, query.step)]);
  if (isAtRest(state) && JSON.stringify(query) === JSON.stringify(wanted.query)) return state;
  const shown = { ...wanted, query };
  return remember({ ...state, shown, wanted: shown });
}

const askWhatIsMissing = (state) => Object.keys(state.feeds).reduce(askIfDue, state);

function askIfDue(state, name) {
  const { ask } = state.feeds[name];
  const place = placeToAsk(state, name);
  if (!place) return ask ? withFeed(state, name, { ask: null }) : state;
  const key = keyOf(state.config, name, place);
  // While a slider is dragged, the view's quick answers are let through, so that the picture follows the drag.
  if (ask && (ask.key === key || (state.config.feeds[name].leads && !ask.isOverdue))) return state;
  const ticket = state.tickets + 1;
  return withFeed({ ...state, tickets: ticket }, name, { ask: { ticket, place, key } });
}

/** The view's own feed is asked about the wanted place. Every other is asked only about the shown one. */
function placeToAsk(state, name) {
  const { config, feeds, shown, wanted, visible, deferred } = state;
  const { leads, onDemand } = config.feeds[name];
  const { ask, queue } = feeds[name];
  if (onDemand) return queue[0];
  if (leads) return name === leadOf(config, wanted) && isBehind(state, name) && wanted;
  if (!visible.includes(name) || !isBehind(state, name)) return null;
  if (ask && ask.key === keyOf(config, name, shown)) return shown;
  return isAtRest(state) && !deferred.includes(name) && shown;
}
