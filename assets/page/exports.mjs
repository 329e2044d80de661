// Downloads: tables from the server, and pictures of the stage, which only the browser has drawn.
import { axesOf } from "../canvas/axes.mjs";
import { overlayOf } from "../canvas/overlay.mjs";
import { SvgRenderer, svgElement } from "../canvas/renderers.mjs";
import { all, create, delegate, isShown, onAction, save } from "../state/dom.mjs";
import { nearest } from "../state/readings.mjs";
import { textOf } from "../state/settings.mjs";
import { dispatch } from "../state/store.mjs";
import { legend } from "./legend.mjs";

const FILMSTRIP_STEPS = [0, 1, 3, 5];
const TITLE_HEIGHT = 44;
const PAPER = { ink: "#1b2430", paper: "#ffffff" };

/** Each stage at each of `frames`, above the legend. Plotly's own export would leave out the canvas. */
async function picture(overlays, frames) {
  const { width, height } = axesOf(overlays[0].plot);
  const options = { format: "svg", width, height, imageDataOnly: true };
  // Nothing is awaited until everything has been read from the page, which a reply may change meanwhile.
  const backdrops = overlays.map(({ plot }) => window.Plotly.toImage(plot, options));
  const cells = overlays.flatMap((overlay, index) =>
    frames.map((frame) => ({ overlay, frame, backdrop: backdrops[index] })),
  );
  // Two runs over several steps get a row each.
  const columns = cells.length > frames.length && frames.length > 1 ? frames.length : Math.min(2, cells.length);
  const bottom = Math.ceil(cells.length / columns) * (height + TITLE_HEIGHT);
  const key = legend(columns * width, PAPER.ink, overlays.length > 1 && `Legend of ${overlays.at(-1).script.title}`);
  const size = { width: columns * width, height: bottom + key.height };
  const sheet = svgElement(
    "svg",
    size,
    svgElement("rect", { ...size, fill: PAPER.paper }),
    svgElement("g", { transform: `translate(0 ${bottom})` }, key.group),
  );
  const drawing = cells.map(async ({ overlay, frame, backdrop }, index) => {
    const left = (index % columns) * width;
    const top = Math.floor(index / columns) * (height + TITLE_HEIGHT) + TITLE_HEIGHT;
    const cell = sheet.appendChild(svgElement("g", { transform: `translate(${left} ${top})` }));
    const renderer = new SvgRenderer(cell);
    overlay.paint(renderer, frame, { ...overlay.theme, ...PAPER });
    [overlay.script.title, overlay.timeline.frames.names[Math.round(frame)]].forEach((text, line) =>
      renderer.text(axesOf(overlay.plot).x.offset, 18 * line - 20, text, { ...PAPER, size: 13 }),
    );
    cell.prepend(new DOMParser().parseFromString(await backdrop, "image/svg+xml").documentElement);
  });
  await Promise.all(drawing);
  return { ...size, blob: new Blob([new XMLSerializer().serializeToString(sheet)], { type: "image/svg+xml" }) };
}

async function asPng({ width, height, blob }) {
  const image = create("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const canvas = new OffscreenCanvas(2 * width, 2 * height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

onAction("save-picture", async ({ dataset: { subject, format } }) => {
  const overlays = all(".stages [data-chart]").filter(isShown).map(overlayOf);
  const { frames, position } = overlays[0].timeline;
  const strip = FILMSTRIP_STEPS.map((step) => nearest(frames.values, step));
  const fileName = `${textOf("file_stem")}-${subject}.${format}`;
  const made = await picture(overlays, subject === "filmstrip" ? [...new Set(strip)] : [Math.round(position)]);
  const address = URL.createObjectURL(format === "png" ? await asPng(made) : made.blob);
  save(address, fileName);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
});

delegate("click", "[data-export]", ({ dataset }) =>
  dispatch({ type: "demanded", feed: "export", more: { export: dataset.export } }),
);
