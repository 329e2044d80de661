// A dropped, picked or pasted table goes to the server as it is. dcc.Upload would hold it several times over.
import { create, onAction } from "../state/dom.mjs";
import { clearMessage, showMessage } from "../state/messages.mjs";
import { change, go, state, textOf } from "../state/settings.mjs";

/** The settings of a link that is waiting for its file. */
let awaited = null;
let sending = null;

function use(upload) {
  if (awaited) go({ upload, query: awaited.query });
  else {
    // A pinned run of the earlier file would silently become a run of this one.
    const unpin = new URLSearchParams(textOf("pinned")).get("sample") === "upload" ? { pinned: null } : {};
    const view = textOf("view") === "theory" ? { view: null } : {};
    change({ sample: "upload", ...unpin, ...view }, { ...state.wanted, upload });
  }
  awaited = null;
}

async function send(file) {
  const { mostBytes, tooLarge } = state.config;
  if (file.size > mostBytes) {
    showMessage(tooLarge);
    return;
  }
  sending?.abort();
  const controller = (sending = new AbortController());
  const slow = setTimeout(() => showMessage(`Sending ${file.name}…`, [["Cancel", () => controller.abort()]]), 500);
  try {
    const address = `upload?${new URLSearchParams({ name: file.name })}`;
    const response = await fetch(address, { method: "POST", body: file, signal: controller.signal });
    if (response.ok) use(await response.json());
    else showMessage(response.status === 413 ? tooLarge : `The server refused the file (${response.statusText}).`);
  } catch (error) {
    if (error.name !== "AbortError")
      showMessage(`${file.name} could not be sent. Check that it is a file and that the server is running.`);
  } finally {
    clearTimeout(slow);
  }
}

const picker = create("input", { type: "file", id: "file-picker", hidden: true });
picker.onchange = () => {
  const [file] = picker.files;
  // Emptied, so that picking the same file again counts.
  picker.value = "";
  if (file) send(file);
};
document.body.append(picker);

onAction("pick-file", () => picker.click());

addEventListener("file-needed", ({ detail }) => {
  awaited = detail.wanted;
  const useSample = () => {
    awaited = null;
    go({ upload: null, query: {} });
  };
  showMessage(detail.message, [
    ["Choose the file", () => picker.click()],
    ["Use a sample", useSample],
  ]);
});

export function forgetAwaitedFile() {
  awaited = null;
  clearMessage();
}

const showDropping = (isDropping) => document.documentElement.classList.toggle("dropping", isDropping);
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  showDropping(true);
});
addEventListener("dragleave", (event) => event.relatedTarget || showDropping(false));
addEventListener("drop", (event) => {
  showDropping(false);
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  send(event.dataTransfer.files[0]);
});

addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  const isTyping = event.target.matches?.("input[type=text]") && !text.trim().includes("\n");
  const file = text ? new File([text], "pasted cells.txt") : event.clipboardData.files[0];
  if (isTyping || !file) return;
  event.preventDefault();
  send(file);
});
