// The one place where the page says that something did not work, and offers ways on.
import { create } from "./dom.mjs";

export function clearMessage() {
  document.getElementById("message").replaceChildren();
}

/** `offers` are pairs of a label and a function. */
export function showMessage(text, offers = []) {
  const button = (label, act) => create("button", { onclick: () => [clearMessage(), act?.()] }, label);
  const buttons = offers.map(([label, act]) => button(label, act));
  document.getElementById("message").replaceChildren(create("p", {}, text), ...buttons, button("Dismiss"));
}
