// The random walk's side in the page: it works the real controls, and reads back what is on screen.
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (selector) =>
  all(selector).filter((each) => !each.closest("[hidden], [data-status=failed] > :not(.feed-status)"));
const pause = (time) => new Promise((resume) => setTimeout(resume, time));
const load = (name) => import(new URL(`assets/${name}.mjs`, location.href));
const fire = (control, ...types) => types.forEach((type) => control.dispatchEvent(new Event(type, { bubbles: true })));

const errors = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));

/** Works one of the visible controls that match. `which` and `what` are from 0 to 1, and choose it and its value. */
function work({ selector, which, what, texts }) {
  const controls = shown(selector);
  const control = controls[Math.floor(which * controls.length)];
  if (!control) return null;
  const oneOf = (choices) => choices[Math.floor(what * choices.length)];
  let label = control.closest("label")?.textContent ?? control.textContent;
  if (control.tagName === "SELECT") {
    const option = oneOf([...control.options].filter(({ value }) => !texts || texts.includes(value)));
    if (!option) return null;
    [control.value, label] = [option.value, option.text];
    fire(control, "change");
  } else if (control.type === "text" || control.type === "range") {
    control.value = control.type === "range" ? what * control.max : oneOf(texts);
    fire(control, "input", "change");
  } else control.click();
  return { name: control.name, label };
}

/** Gestures in quick succession, without waiting for the page. */
export async function act(gestures) {
  const done = [];
  for (const gesture of gestures) {
    for (let wait = gesture.patience ?? 0; wait > 0 && !shown(gesture.selector).length; wait -= 10) await pause(10);
    await pause(gesture.after);
    done.push(work(gesture));
  }
  return done.filter(Boolean);
}

const sum = (buffer) => new Uint32Array(buffer).reduce((total, word) => total + word, 0);

export async function look() {
  const [{ overlayOf }, { rendered }, { state }] = await Promise.all(
    ["canvas/overlay", "state/dom", "state/store"].map(load),
  );
  const textOf = (selector) => shown(selector)[0]?.textContent ?? null;
  const chartOf = (chart) => {
    const { plot, points, position, script } = overlayOf(chart);
    const traces = plot.data.map(({ x, y }) => [x ?? null, y ?? null]);
    return { traces, marks: script?.marks ?? [], paths: points ? sum(points.rows.buffer) : null, position };
  };
  const seen = {
    address: location.search,
    names: state.shown.query.names ?? "",
    nameBoxes: shown("[data-rename]").map(({ value }) => value),
    message: textOf("#message p"),
    file: all('#sample-select [value="upload"]')[0]?.textContent ?? null,
    feeds: Object.fromEntries(
      shown("[data-feed]").map((feed) => [
        feed.dataset.feed,
        feed.dataset.status === "failed" ? feed.querySelector(".feed-message").textContent : null,
      ]),
    ),
    texts: Object.fromEntries(
      shown("main [id]:not(.feed, section, [id$=holder], svg *)").map((each) => [each.id, each.textContent]),
    ),
    charts: Object.fromEntries(
      shown("[data-chart]")
        .filter((chart) => chart.offsetParent)
        .map((chart) => [chart.dataset.chart, chartOf(chart)]),
    ),
    controls: shown("input[name], select[name], button[name]").map((control) => ({
      name: control.name,
      kind: "item" in control.dataset ? "item" : control.type,
      value: control.type === "range" ? control.ariaValueText : control.value,
      isOn: control.checked ?? control.ariaPressed === "true",
    })),
    frame: textOf(".timeline.main .frame-name"),
    quoted: shown("#lesson-words").length
      ? all("#lesson-words b").map((each) => [each.dataset.figure, each.textContent])
      : null,
    offersRestore: shown("#lesson-strayed button").length > 0,
    errors: errors.splice(0),
  };
  if (state.wanted.query.present === "1") {
    const menu = document.getElementById("join-menu");
    menu.open = true;
    rendered();
    seen.qrCode = new URL(document.getElementById("qr-code").src).searchParams.get("query");
    menu.open = false;
  } else if (!seen.message) {
    document.getElementById("copy-link").click();
    seen.copied = textOf("#message p").match(/http\S+/)[0];
    all("#message button").at(-1).click();
  }
  return JSON.stringify(seen);
}
