// The link to what is on screen, at the address where other people reach the server.
import { assign, create, onAction, rendered } from "../state/dom.mjs";
import { say } from "../state/messages.mjs";
import { filtered, linkTo, usesFile } from "../state/places.mjs";
import { state } from "../state/store.mjs";

function link() {
  const { query, file } = state.shown ?? state.wanted;
  const search = linkTo(state.config, { query: filtered(query, (name) => name !== "present"), file });
  return new URL(search, state.config.address ?? location.href);
}

onAction("copy-link", (button) => {
  // A server on the local network is plain HTTP, where browsers withhold navigator.clipboard.
  const box = document.body.appendChild(create("textarea", { value: link(), className: "offscreen" }));
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  button.focus();
  const aboutFile = usesFile((state.shown ?? state.wanted).query)
    ? " It holds your settings and none of your data, so it will ask for the file."
    : "";
  const aboutReach = state.config.address
    ? ""
    : " Links open on this computer only, unless the lab is started with --host 0.0.0.0.";
  say(`${isCopied ? "Copied" : "Copy this link:"} ${link()}${aboutFile}${aboutReach}`);
});

addEventListener("toggle", ({ target }) => target.id === "join-menu" && rendered(), { capture: true });

/** While the timeline `isMoving` the code stays as it is, since a phone cannot read one that keeps changing. */
export function showQrCode(isMoving) {
  const image = document.getElementById("qr-code");
  if (!image) return;
  if (!image.closest("details").open) image.removeAttribute("src");
  else if (!isMoving || !image.src) {
    const query = link().search;
    const fits = query.length <= state.config.mostInQrCode;
    const source = `qr.svg?${new URLSearchParams({ query })}`;
    assign(image, { hidden: !fits });
    assign(document.getElementById("qr-too-long"), { hidden: fits });
    if (fits && image.getAttribute("src") !== source) image.src = source;
  }
}
