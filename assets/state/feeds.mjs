// Shows each feed's accepted reply and its status, and tells the machine which feeds are in sight.
import { all, assign, delegate, isShown, rendered, save, setText } from "./dom.mjs";
import { canCancel, failureOf, isBehind } from "./readings.mjs";
import { dispatch, state } from "./store.mjs";

/** By feed, the reply that Dash has been given. */
const given = new Map();
let [revision, zoomRevision] = [0, 0];

const nameOf = (element) => element.dataset.feed;

/** A chart is loading until Plotly has drawn the figure with its `revision` (canvas/overlay.mjs). */
function stamped(id, { data, layout }) {
  const chart = document.querySelector(`[data-chart="${id}"]`);
  Object.assign(chart.dataset, { revision: ++revision, loading: true });
  const zoom = layout.uirevision && { uirevision: `${layout.uirevision} ${zoomRevision}` };
  return { data, layout: { ...layout, ...zoom, datarevision: revision } };
}

function give({ outputs, facts }) {
  for (const [output, value] of Object.entries(outputs)) {
    const [id, property] = output.split(".");
    window.dash_clientside.set_props(id, { [property]: property === "figure" ? stamped(id, value) : value });
  }
  if (facts.download) save(facts.download);
}

export function showReplies() {
  for (const name of all("[data-feed]").map(nameOf)) {
    const reply = state.feeds[name].drawn?.reply;
    if (!reply || reply === given.get(name)) continue;
    given.set(name, reply);
    give(reply);
  }
}

/** Draws the charts that zoom again, with their whole range. */
export function resetZoom() {
  zoomRevision++;
  for (const [name, { outputs }] of given)
    if (Object.values(outputs).some((value) => value?.layout?.uirevision)) given.delete(name);
}

function statusOf(name) {
  const { ask, drawn, queue } = state.feeds[name];
  const failure = failureOf(state, name);
  const message = queue.length > 1 ? `Working, with ${queue.length - 1} more to come…` : "Working…";
  const action = canCancel(state, name) ? "Cancel" : "";
  if (ask?.fraction !== undefined) return { status: "working", message, action, fraction: ask.fraction };
  if (ask) return { status: "waiting" };
  if (failure) return { status: "failed", message: failure.message, action: failure.retry };
  return { status: drawn ? "done" : "unasked" };
}

export function showStatuses() {
  for (const element of all("[data-feed]")) {
    const name = nameOf(element);
    const { status, message = "", action = "", fraction = 0 } = statusOf(name);
    const [text, progress, button] = element.querySelector(".feed-status").children;
    assign(element.dataset, { status });
    assign(element, { ariaBusy: !state.config.feeds[name].onDemand && isShown(element) && isBehind(state, name) });
    setText(text, message);
    setText(button, action);
    assign(progress, { value: fraction });
    assign(button, { hidden: !action });
  }
}

export function reportVisibleFeeds() {
  const elements = all("[data-feed]").filter(isShown);
  // What lies below the fold is fetched ahead, unless the server has a crowd to look after.
  const canWait = (element) => state.isCrowded && element.getBoundingClientRect().top > innerHeight;
  const [visible, deferred] = [elements, elements.filter(canWait)].map((each) => each.map(nameOf));
  if (`${visible} ${deferred}` !== `${state.visible} ${state.deferred}`) dispatch({ type: "saw", visible, deferred });
}
addEventListener("scroll", () => state?.deferred.length && rendered(), { passive: true });

delegate("click", ".feed-action", (button) => {
  const feed = nameOf(button.closest("[data-feed]"));
  dispatch({ type: state.feeds[feed].ask ? "cancelled" : "retried", feed });
});
