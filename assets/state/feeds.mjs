// Asks the server for each visible part of the page whose settings have changed (components/feeds.py).
import { all, assign, delegate, isShown, rendered, setText } from "./dom.mjs";
import { showMessage } from "./messages.mjs";
import { accept, change, go, state, takeBack } from "./settings.mjs";

const TAB = crypto.getRandomValues(new Uint32Array(4)).join("-");
// While a slider is dragged, a quick answer is allowed to arrive before the next question replaces it.
const LET_FINISH_FOR = 300;
const RETRY_AFTER = 2000;

const feeds = new Map();
let serial = 0;
let retry = null;
let isCrowded = false;

class Feed {
  constructor(element) {
    Object.assign(this, JSON.parse(element.dataset.feed), { element });
    /** The key of the last question, and the question itself while it is open. */
    this.key = null;
    this.open = null;
    /** The key and the facts of what is on screen. */
    this.drawn = { key: null, facts: {} };
  }

  keyOf({ query, upload }) {
    return JSON.stringify([this.fields.map((name) => query[name]), upload?.id]);
  }

  get isCurrent() {
    return !this.open && this.key === this.keyOf(state.wanted);
  }

  ask(wanted, onDone) {
    this.key = this.keyOf(wanted);
    this.open = { wanted, onDone, since: performance.now() };
    this.report("waiting");
    this.poll();
  }

  poll() {
    const { query, upload } = this.open.wanted;
    this.send({ query, upload: upload?.id });
  }

  send(message) {
    this.serial = ++serial;
    window.dash_clientside.set_props(`${this.name}-request`, { data: { ...message, tab: TAB, serial: this.serial } });
  }

  cancel() {
    this.open = null;
    this.report("done");
    this.send({ cancel: true });
  }

  report(status, message = "", action = "") {
    const bar = this.element.querySelector(".feed-status");
    this.element.dataset.status = status;
    setText(bar.querySelector(".feed-message"), message);
    setText(bar.querySelector(".feed-action"), action);
    bar.querySelector(".feed-action").hidden = !action;
  }

  receive(reply) {
    if (reply.serial !== this.serial || !this.open) return;
    if (reply.state === "working") {
      this.report("working", "Working…", "Cancel");
      this.element.querySelector("progress").value = reply.fraction;
      this.poll();
      return;
    }
    const { wanted, onDone } = this.open;
    this.open = null;
    this.report("done");
    if (reply.state === "done") {
      this.drawn = { key: this.key, facts: reply.facts };
      state.facts[this.name] = reply.facts;
      if (this.leads) accept(this.isCurrent ? state.wanted : wanted);
      onDone?.(reply.facts);
    } else if (this.leads) {
      const isWanted = this.isCurrent;
      this.key = this.drawn.key;
      if (isWanted) {
        takeBack(reply.field);
        explain(reply, wanted);
      }
    } else {
      this.drawn = { key: null, facts: {} };
      if (!this.onDemand) this.report("failed", reply.message);
      if (this.onDemand || reply.field === "upload") explain(reply, state.shown);
    }
    rendered();
  }
}

function explain({ message, answers = [], field }, wanted) {
  const offers = answers.map(([label, changes]) => [label, () => change(changes, wanted)]);
  if (field === "upload") dispatchEvent(new CustomEvent("file-needed", { detail: { message, wanted } }));
  else showMessage(message, offers);
}

function update(feed, mayAsk) {
  if (!isShown(feed.element)) {
    delete state.facts[feed.name];
    if (feed.open) feed.cancel();
    feed.key = feed.drawn.key;
  } else if (feed.isCurrent) state.facts[feed.name] = feed.drawn.facts;
  else if (mayAsk && feed.key !== feed.keyOf(state.wanted)) {
    const wait = feed.open ? feed.open.since + LET_FINISH_FOR - performance.now() : 0;
    clearTimeout(feed.timer);
    if (wait > 0) feed.timer = setTimeout(updateFeeds, wait);
    else feed.ask(state.wanted);
  }
  assign(feed.element, { ariaBusy: isShown(feed.element) && !feed.isCurrent });
}

const isBelowTheFold = (element) => element.getBoundingClientRect().top > innerHeight;
addEventListener("scroll", () => isCrowded && updateFeeds(), { passive: true });

export function updateFeeds() {
  for (const element of all("[data-feed]")) {
    const { name } = JSON.parse(element.dataset.feed);
    if (!feeds.has(name)) feeds.set(name, new Feed(element));
  }
  const automatic = [...feeds.values()].filter((feed) => !feed.onDemand);
  const lead = automatic.find((feed) => feed.leads && isShown(feed.element));
  if (!lead) {
    if (all("main > [data-pending]").some(isShown)) return;
    const message = `There is no view called “${state.wanted.query.view}”.`;
    takeBack("view");
    showMessage(message);
    return;
  }
  update(lead, true);
  if (lead.isCurrent) accept(state.wanted);
  // What lies below the fold is fetched ahead, unless the server has a crowd to look after.
  const isDue = (feed) => lead.isCurrent && !(isCrowded && isBelowTheFold(feed.element));
  for (const feed of automatic) if (feed !== lead) update(feed, isDue(feed));
}

/** Runs an on-demand feed on what is shown, with more settings. */
export function demand(name, more, onDone) {
  feeds.get(name).ask({ ...state.shown, query: { ...state.shown.query, ...more } }, onDone);
}

/** Asks for everything again, as after the server has lost what it had published. */
export function refresh() {
  for (const feed of feeds.values()) feed.key = null;
  updateFeeds();
}

delegate("click", ".feed-action", (button) => {
  const feed = feeds.get(JSON.parse(button.closest("[data-feed]").dataset.feed).name);
  if (!feed.open) {
    feed.key = null;
    go(state.wanted, false);
    return;
  }
  feed.cancel();
  if (feed.leads) {
    feed.key = feed.drawn.key;
    takeBack();
  } else if (!feed.onDemand) {
    feed.drawn = { key: null, facts: {} };
    feed.report("failed", "Cancelled.", "Compute it");
  }
  rendered();
});

addEventListener("feed-reply", ({ detail }) => {
  if (retry !== null) showMessage("The server is back.");
  clearTimeout(retry);
  retry = null;
  isCrowded = detail.crowded;
  feeds.get(detail.feed).receive(detail);
});

addEventListener("server-failed", () => {
  const pollAgain = () => feeds.forEach((feed) => feed.open && feed.poll());
  showMessage("The server cannot be reached. This page carries on by itself as soon as it is back.", [
    ["Try now", pollAgain],
  ]);
  clearTimeout(retry);
  retry = setTimeout(pollAgain, RETRY_AFTER);
});
