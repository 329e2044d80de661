// Starts a saved page (components/saving/): unpacks the live page's files, and answers its requests from a recording.
// It is written into the page as a plain script, since the import map must come before the first module.

const DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;.=>?@^_`{|}~";

/** Five digits make four bytes. A short last group counts as filled with the highest digit. */
function fromBase85(text) {
  const values = Uint8Array.from({ length: 128 }, (_, code) => DIGITS.indexOf(String.fromCharCode(code)));
  const groups = Math.ceil(text.length / 5);
  const [digits, bytes] = [text.padEnd(5 * groups, "~"), new DataView(new ArrayBuffer(4 * groups))];
  for (let group = 0; group < groups; group++) {
    let number = 0;
    for (let at = 5 * group; at < 5 * group + 5; at++) number = 85 * number + values[digits.charCodeAt(at)];
    bytes.setUint32(4 * group, number);
  }
  return new Uint8Array(bytes.buffer, 0, text.length - groups);
}

/** The files of an archive by name, as `program.packed` wrote them. */
async function unpacked(text) {
  const { body } = new Response(fromBase85(text));
  const bytes = new Uint8Array(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  let end = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const listing = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return listing.map(([name, length]) => [name, bytes.subarray(end, (end += length))]);
}

const append = (tag, properties) => document.head.appendChild(Object.assign(document.createElement(tag), properties));

/** The address may choose a stop, and the settings that need no other reply, such as the step. */
function goToRecordedPlace(places, { fixed, settings }) {
  const asked = new URLSearchParams(location.search);
  const { query } = places.find(({ query }) => query.stop === asked.get("stop")) ?? places[0];
  const free = [...asked].filter(([name]) => Object.hasOwn(settings, name) && !fixed.includes(name));
  history.replaceState(null, "", `?${new URLSearchParams({ ...query, ...Object.fromEntries(free) })}`);
}

/** A `fetch` that gives the recorded files, and for a feed the reply that was recorded at the same settings. */
function replay(files, places, { feeds }) {
  function replyTo(feed, asked) {
    const { fields } = feeds[feed];
    const place = places.find(({ query, replies }) => replies[feed] && fields.every((at) => query[at] === asked?.[at]));
    const refusal = { state: "failed", message: "This was not saved with the page." };
    return place ? files.get(place.replies[feed]) : JSON.stringify(refusal);
  }
  return async (address, { body } = {}) => {
    const name = address.replace(/^\//, "");
    const content = name.startsWith("feed/") ? replyTo(name.split("/")[1], JSON.parse(body).query) : files.get(name);
    if (!content) return new Response(null, { status: 404, statusText: "this is a saved page" });
    return new Response(content, { headers: { "Content-Type": "application/json" } });
  };
}

async function start() {
  const files = new Map((await Promise.all(window.archives.splice(0).map(unpacked))).flat());
  const text = (name) => new TextDecoder().decode(files.get(name));
  const addressOf = (name) => URL.createObjectURL(new Blob([files.get(name)], { type: "text/javascript" }));
  const inFolder = (folder) => [...files.keys()].filter((name) => name.startsWith(`${folder}/`));
  const places = JSON.parse(text("places"));
  const config = JSON.parse(JSON.parse(text("_dash-layout")).props["data-config"]);
  goToRecordedPlace(places, config);
  window.fetch = replay(files, places, config);

  const imports = Object.fromEntries(inFolder("assets").map((name) => [name, addressOf(name)]));
  append("script", { type: "importmap", text: JSON.stringify({ imports }) });
  append("script", { type: "application/json", id: "_dash-config", text: text("_dash-config") });
  append("style", { textContent: text("styles") });
  for (const name of inFolder("scripts"))
    await new Promise((onload, onerror) => append("script", { src: addressOf(name), onload, onerror }));
  new window.DashRenderer();
  await import("assets/main.mjs");
}

start();
