// Dash renders the page when it likes, so everything here finds its elements as they appear.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const isShown = (element) => !element.closest("[hidden]");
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
delegate("click", "[data-action]", (button) => actions.get(button.dataset.action)(button));

const renderListeners = [];
export const onRender = (listener) => renderListeners.push(listener);
export const rendered = () => renderListeners.forEach((listener) => listener());

new MutationObserver((mutations) => {
  const isOurs = ({ target, type }) =>
    type === "attributes" || !target.closest(".plot-container, #js-plotly-tester, .tooltip");
  if (mutations.some(isOurs)) rendered();
}).observe(document.body, {
  childList: true,
  subtree: true,
  attributeFilter: ["data-layer", "data-when", "data-input"],
});

export function save(href, fileName = "") {
  create("a", { href, download: fileName }).click();
}
