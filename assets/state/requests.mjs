// Puts the machine's open questions to the server (components/ui/feed.py), and hands it the replies.
import { unpack } from "./downloads.mjs";
import { dispatch, state } from "./store.mjs";

export const TAB = crypto.getRandomValues(new Uint32Array(4)).join("-");
const OVERDUE_AFTER = 300;
const RETRY_AFTER = 1500;

/** By feed, the ticket of the question that the server is working on. */
const pursued = new Map();

export async function fetchOk(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

function post(route, message) {
  const body = JSON.stringify({ ...message, tab: TAB });
  return fetchOk(route, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

/** What a mark's address gave, if a drawn reply holds it. */
export const pathsAt = (url) =>
  Object.values(state.feeds)
    .map(({ drawn }) => drawn?.reply.paths[url])
    .find(Boolean);

/** A reply is handed over only with the downloads that it names, so that it is drawn whole or not at all. */
async function completed(reply) {
  const scripts = Object.values(reply.outputs).flatMap((value) => value?.layout?.meta ?? []);
  const named = scripts.flatMap(({ marks }) => marks.filter(({ url }) => url));
  const load = async (mark) => [mark.url, pathsAt(mark.url) ?? (await unpack(await fetchOk(mark.url), mark))];
  const paths = Object.fromEntries(await Promise.all(named.map(load)));
  return { ...reply, paths, frames: scripts.find(({ frames }) => frames)?.frames };
}

async function pursue(feed, { ticket, place }) {
  const isOpen = () => state.feeds[feed].ask?.ticket === ticket;
  const fetchReply = async () => {
    const reply = await (await post(`feed/${feed}`, { query: place.query, upload: place.file?.id })).json();
    return reply.state === "done" && isOpen() ? completed(reply) : reply;
  };
  pursued.set(feed, ticket);
  setTimeout(() => isOpen() && dispatch({ type: "waited", feed, ticket }), OVERDUE_AFTER);
  while (isOpen()) {
    const reply = await fetchReply().catch(() => null);
    if (reply && reply.state !== "working" && isOpen()) pursued.delete(feed);
    dispatch({ type: reply ? "replied" : "unanswered", feed, ticket, reply });
    if (!reply) await new Promise((resume) => setTimeout(resume, RETRY_AFTER));
  }
}

export function sendQuestions() {
  for (const [feed, { ask }] of Object.entries(state.feeds)) {
    if (ask && ask.ticket !== pursued.get(feed)) pursue(feed, ask);
    // If this fails, the server stops the job once nobody has asked after it for a while.
    else if (!ask && pursued.delete(feed)) post(`feed/${feed}`, { cancel: true }).catch(() => null);
  }
}

let [reported, reporting] = [null, Promise.resolve()];

/** Tells a notebook what is on screen. Each report waits for the one before, so that the last to arrive is the latest. */
export function reportShown() {
  const { config, shown } = state;
  if (!config.reportsShown || !shown) return;
  const message = { query: { ...shown.query, step: undefined }, upload: shown.file?.id };
  if (reported === JSON.stringify(message)) return;
  reported = JSON.stringify(message);
  reporting = reporting.then(() => post("shown", message)).catch(() => null);
}
