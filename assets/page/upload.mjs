// A dropped, picked or pasted table goes to the server as it is. dcc.Upload would hold it several times over.
import { create, onAction } from "../state/dom.mjs";
import { say } from "../state/messages.mjs";
import { change } from "../state/settings.mjs";
import { dispatch, state } from "../state/store.mjs";

const MOST_REPLACED = 50;

let sending = null;
onAction("stop-sending", () => sending.abort());

const open = (file) => dispatch({ type: "uploaded", file });
const label = ({ id }) => change({ other: id, panel: "new_rows" });

/** New rows replace only earlier new rows, since the first table is still in use. */
const replacedBy = (use) => [
  ...Object.values(state.privates).flatMap(({ other }) => other ?? []),
  ...(use === open ? Object.values(state.files).map(({ file }) => file.id) : []),
];

/** `use` is given the file as the server knows it. */
async function send(file, use = open) {
  const { mostBytes, tooLarge } = state.config;
  if (file.size > mostBytes) {
    say(tooLarge);
    return;
  }
  sending?.abort();
  const controller = (sending = new AbortController());
  const slow = setTimeout(() => say(`Sending ${file.name}…`, [{ label: "Cancel", action: "stop-sending" }]), 500);
  try {
    const earlier = replacedBy(use).map((id) => ["replaces", id]);
    const address = `upload?${new URLSearchParams([["name", file.name], ...earlier.slice(-MOST_REPLACED)])}`;
    const response = await fetch(address, { method: "POST", body: file, signal: controller.signal });
    if (response.ok) use(await response.json());
    else say(response.status === 413 ? tooLarge : `The server refused the file (${response.statusText}).`);
  } catch (error) {
    if (error.name !== "AbortError")
      say(`${file.name} could not be sent. Check that it is a file and that the server is running.`);
  } finally {
    clearTimeout(slow);
  }
}

function addPicker(id, action, use) {
  const picker = document.body.appendChild(create("input", { type: "file", id, hidden: true }));
  picker.onchange = () => {
    const [file] = picker.files;
    // Emptied, so that picking the same file again counts.
    picker.value = "";
    if (file) send(file, use);
  };
  onAction(action, () => picker.click());
}
addPicker("file-picker", "pick-file", open);
addPicker("other-picker", "pick-other", label);

/** A file that is dropped on “Label another file”, or anywhere on the panel for new rows, holds new rows. */
const isForNewRows = ({ target }) => Boolean(target.closest?.('[data-action="pick-other"], #new_rows-holder'));

function showDropping(isDropping, isNewRows = false) {
  document.documentElement.classList.toggle("dropping", isDropping);
  document.documentElement.classList.toggle("new-rows", isNewRows);
}
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  showDropping(true, isForNewRows(event));
});
addEventListener("dragleave", (event) => event.relatedTarget || showDropping(false));
addEventListener("drop", (event) => {
  showDropping(false);
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  send(event.dataTransfer.files[0], isForNewRows(event) ? label : open);
});

// In Firefox on Linux a middle click anywhere pastes whatever text is selected.
let isMiddleClick = false;
for (const type of ["pointerdown", "keydown"])
  addEventListener(type, ({ button }) => (isMiddleClick = button === 1), { capture: true });

addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const isTyping = event.target.matches?.("input[type=text]") && !text.trim().includes("\n");
  const file = text ? new File([text], "pasted cells.txt") : event.clipboardData.files[0];
  if (isTyping || isMiddleClick || !file) return;
  event.preventDefault();
  send(file);
});
