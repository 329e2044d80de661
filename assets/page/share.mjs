// The link to what is on screen, at the address where other people reach the server.
import { create, onAction } from "../state/dom.mjs";
import { showMessage } from "../state/messages.mjs";
import { linkTo, state, textOf } from "../state/settings.mjs";

function link() {
  const query = { ...state.shown?.query };
  delete query.present;
  return new URL(linkTo(query), state.config.address ?? location.href).href;
}

onAction("copy-link", async (button) => {
  // A server on the local network is plain HTTP, where browsers withhold navigator.clipboard.
  const box = document.body.appendChild(create("textarea", { value: link(), className: "offscreen" }));
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  button.focus();
  const aboutFile =
    textOf("sample") === "upload" ? " It holds your settings and none of your data, so it will ask for the file." : "";
  showMessage(`${isCopied ? "Copied" : "Copy this link:"} ${link()}${aboutFile}`);
});

export function showQrCode() {
  const image = document.getElementById("qr-code");
  if (!image || textOf("present") !== "1" || !state.shown) return;
  const source = `qr.svg?${new URLSearchParams({ query: new URL(link()).search })}`;
  if (image.getAttribute("src") !== source) image.src = source;
}
