// Downloads: tables from the server, and pictures of the stage, which only the browser has drawn.
import { axesOf } from "./axes.mjs";
import { create, delegate, onAction, save } from "./dom.mjs";
import { demand } from "./feeds.mjs";
import { filmOf } from "./film.mjs";
import { SvgPen, svgElement } from "./pens.mjs";
import { textOf } from "./state.mjs";
import { nearest } from "./timeline.mjs";

const FILMSTRIP_STEPS = [0, 1, 3, 5];
const TITLE_HEIGHT = 28;
const PAPER = { ink: "#1b2430", paper: "#ffffff" };

/** The stage at each of `frames`, two to a row. Plotly's own export would leave out the canvas. */
async function picture(film, frames) {
  const { width, height } = axesOf(film.plot);
  const address = await window.Plotly.toImage(film.plot, { format: "svg", width, height, imageDataOnly: true });
  const columns = Math.min(2, frames.length);
  const size = { width: columns * width, height: Math.ceil(frames.length / columns) * (height + TITLE_HEIGHT) };
  const sheet = svgElement("svg", size, svgElement("rect", { ...size, fill: PAPER.paper }));
  frames.forEach((frame, index) => {
    const [left, top] = [
      (index % columns) * width,
      Math.floor(index / columns) * (height + TITLE_HEIGHT) + TITLE_HEIGHT,
    ];
    const axes = new DOMParser().parseFromString(address, "image/svg+xml").documentElement;
    const pen = new SvgPen(sheet.appendChild(svgElement("g", { transform: `translate(${left} ${top})` }, axes)));
    film.paint(pen, frame, { ...film.theme, ...PAPER });
    pen.text(axesOf(film.plot).x.offset, -6, film.timeline.frames.names[Math.round(frame)], { ...PAPER, size: 15 });
  });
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
  const film = filmOf(document.querySelector('[data-chart="stage"]'));
  const strip = FILMSTRIP_STEPS.map((step) => nearest(film.timeline.frames.values, step));
  const made = await picture(film, subject === "filmstrip" ? [...new Set(strip)] : [film.position]);
  const address = URL.createObjectURL(format === "png" ? await asPng(made) : made.blob);
  save(address, `${textOf("file_stem")}-${subject}.${format}`);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
});

delegate("click", "[data-export]", ({ dataset }) =>
  demand("export", { export: dataset.export }, ({ download }) => save(download)),
);
