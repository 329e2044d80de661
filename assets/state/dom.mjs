// Dash renders the page when it likes, so everything here finds its elements as they appear.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const isShown = (element) => !element.closest("[hidden]");
/** Also false for what the style sheet hides, or a closed menu. Safari before 17.4 has no `checkVisibility`. */
export const isDisplayed = (element) =>
  element.getClientRects().length > 0 && !element.closest("details:not([open]) > :not(summary)");
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Changes text without adding a node, which would count as a render. */
export function setText(element, text) {
  if (!element.firstChild) element.append(document.createTextNode(text));
  else if (element.firstChild.nodeValue !== text) element.firstChild.nodeValue = text;
}

/** Writing a value that is already there would still make the browser work out styles again. */
export function assign(target, values) {
  for (const [name, value] of Object.entries(values)) if (String(target[name]) !== String(value)) target[name] = value;
}

/** Listens on the document for events inside elements that match `selector`. */
export function delegate(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

const actions = new Map();
/** Carries out the buttons made by `controls.action`. */
export const onAction = (name, handle) => actions.set(name, handle);
export const perform = (name, button) => actions.get(name)(button);
delegate("click", "[data-action]", (button) => perform(button.dataset.action, button));

let render = null;
let [isRendering, isDue] = [false, false];
export const onRender = (listener) => (render = listener);

/** Brings the page up to date. A call from within a render makes it run once more when it has finished. */
export function rendered() {
  isDue = true;
  if (isRendering) return;
  isRendering = true;
  try {
    while (isDue) {
      isDue = false;
      render?.();
    }
  } finally {
    isRendering = false;
  }
}

new MutationObserver((mutations) => {
  // Dash may change a list's options in place. A progress bar's value is our own doing, and would start a loop.
  const isOurs = ({ target }) => !target.closest(".plot-container, #js-plotly-tester, .tooltip, progress");
  if (mutations.some(isOurs)) rendered();
}).observe(document.body, {
  childList: true,
  subtree: true,
  attributeFilter: ["data-layer", "data-when", "data-input", "data-formula", "value"],
});

export function save(href, fileName = "") {
  create("a", { href, download: fileName }).click();
}
