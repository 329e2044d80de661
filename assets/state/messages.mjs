// The one place where the page says that something did not work, and offers ways on.
import { create, perform } from "./dom.mjs";
import { dispatch, state } from "./store.mjs";

let written = "null";

export const say = (text, offers) => dispatch({ type: "said", text, offers });

function button({ label, event, action }) {
  const onclick = () => {
    dispatch({ type: "dismissed" });
    if (event) dispatch(event);
    if (action) perform(action);
  };
  return create("button", { onclick }, label);
}

export function showMessage() {
  const { message } = state;
  if (written === JSON.stringify(message)) return;
  written = JSON.stringify(message);
  const parts = message
    ? [create("p", {}, message.text), ...[...message.offers, { label: "Dismiss" }].map(button)]
    : [];
  document.getElementById("message").replaceChildren(...parts);
}
