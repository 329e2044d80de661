// Binds the elements of components/ui/controls.py to the settings, both ways.
import { all, assign, create, delegate, isDisplayed, isShown, onAction, prefersStillness } from "./dom.mjs";
import { holds } from "./readings.mjs";
import { change, itemsOf, textOf, visit } from "./settings.mjs";
import { state } from "./store.mjs";

const BOUND = "input[name], select[name], button[name]";
const ROOM_FOR_AN_ANSWER = 150;

function scaleOf(slider) {
  const { low, high, log, whole } = JSON.parse(slider.dataset.scale);
  const warp = log ? Math.log : Number;
  const [from, to] = [textOf(`${slider.name}_low`) || low, textOf(`${slider.name}_high`) || high].map((end) =>
    warp(end),
  );
  return {
    place: (text) => (100 * (warp(text) - from)) / (to - from || 1),
    text(place) {
      const value = (log ? Math.exp : Number)(from + (place / 100) * (to - from));
      return String(whole ? Math.round(value) : Number(value.toPrecision(3)));
    },
  };
}

function read(control) {
  if (control.type === "range") return scaleOf(control).text(control.value);
  if (control.type !== "checkbox") return control.value;
  if (!("item" in control.dataset)) return control.checked ? "1" : "0";
  const others = itemsOf(control.name).filter((item) => item !== control.value);
  return (control.checked ? [...others, control.value] : others).sort((a, b) => a - b).join();
}

/** A choice that is folded away comes into view when it is made. */
function press(button, isPressed) {
  const fold = isPressed && button.ariaPressed !== "true" && button.closest("details:not(.menu)");
  if (fold) fold.open = true;
  assign(button, { ariaPressed: isPressed });
}

function fill(control) {
  const text = textOf(control.name);
  if (control.tagName === "BUTTON") press(control, control.value === text);
  else if (control.type === "checkbox")
    control.checked = "item" in control.dataset ? itemsOf(control.name).includes(control.value) : text === "1";
  else if (control.type === "range") {
    const scale = scaleOf(control);
    if (scale.text(control.value) !== text) control.value = scale.place(text);
    assign(control, { ariaValueText: text });
  } else if (!control.dataset.typing) assign(control, { value: text });
}

export function showSettings() {
  const focused = document.activeElement;
  for (const host of all("[data-input]")) {
    if (host.firstChild?.dataset.source === host.dataset.input) continue;
    const input = create("input");
    for (const [name, value] of Object.entries(JSON.parse(host.dataset.input))) input.setAttribute(name, value);
    input.dataset.source = host.dataset.input;
    host.replaceChildren(input);
  }
  for (const element of all("[data-when]"))
    assign(element, { hidden: holds(JSON.parse(element.dataset.when), textOf) === "negated" in element.dataset });
  for (const holder of all("[data-pending]").filter(isShown)) {
    if (!holder.ariaBusy) window.dash_clientside.set_props(holder.id, { children: JSON.parse(holder.dataset.pending) });
    assign(holder, { ariaBusy: !holder.firstChild });
  }
  all(BOUND).forEach(fill);
  document.documentElement.classList.toggle("presenting", textOf("present") === "1");
  if (!isShown(focused)) passFocusOn(focused);
}

/** A button that has hidden itself hands the keyboard's focus to the nearest one that is left. */
function passFocusOn(focused) {
  const order = all("button, summary");
  const place = order.indexOf(focused);
  (order.slice(place + 1).find(isDisplayed) ?? order.findLast(isDisplayed))?.focus({ preventScroll: true });
}

function submit(control) {
  delete control.dataset.typing;
  const text = read(control);
  // Until the page has caught up, a control that was left open shows the last run's value, which may not be the next's.
  const present = state.shown === state.wanted ? textOf(control.name) : state.wanted.query[control.name];
  if (text !== present) change({ [control.name]: text }, control);
}

const scrollTo = (element) => element.scrollIntoView({ behavior: prefersStillness() ? "instant" : "smooth" });

delegate("input", "input[name][type=text]", (box) => (box.dataset.typing = "1"));
delegate("focusout", "input[name][type=text]", (box) => delete box.dataset.typing);
delegate("input", "input[name][type=range]", submit);
delegate("change", "input[name]:not([type=range]), select[name]", submit);
delegate("click", "button[name]", submit);
// The panels' tabs may lie at the foot of the window, where a click would otherwise show nothing.
delegate("click", "#panel-tabs button", ({ parentElement: tabs }) => {
  if (innerHeight - tabs.getBoundingClientRect().bottom < ROOM_FOR_AN_ANSWER) scrollTo(tabs);
});
delegate("click", "[data-set]", (button) => change(JSON.parse(button.dataset.set), button));
// Following a link within the page would add an entry to the history that no setting accounts for.
delegate("click", 'a[href^="#"]', (link, event) => {
  event.preventDefault();
  scrollTo(document.querySelector(link.hash));
});
delegate("click", "[data-visit]", (button) => visit(button.dataset.visit));
onAction("new-draw", () => change({ seed: String(Math.floor(Math.random() * 1e6)) }));
