"""An animated GIF of frames that the browser has drawn (assets/page/film.mjs)."""

import io
from itertools import groupby

from PIL import Image

from meanshift_lab.components.model import Request

FRAME_MILLISECONDS = 70
MOST_FRAMES, MOST_PIXELS = 300, 3_000_000
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def gif(request: Request) -> bytes:
    """The frames are PNG files, one after another, in the upload that the setting `other` names."""
    upload = request.lab.upload(request.settings.other)
    files = [PNG_SIGNATURE + rest for rest in upload.raw.split(PNG_SIGNATURE, MOST_FRAMES + 1)[1:]] if upload else []
    if not 0 < len(files) <= MOST_FRAMES:
        raise ValueError("The animation's frames did not reach the server. Try again.")
    palette = _palette([_frame(files[at]) for at in (0, len(files) // 2, -1)])
    frames: list[Image.Image] = []
    durations: list[int] = []
    for file, repeats in groupby(files):  # the stills at each end
        request.progress(sum(durations) / FRAME_MILLISECONDS / len(files))
        durations.append(FRAME_MILLISECONDS * len(list(repeats)))
        frames.append(_frame(file).quantize(palette=palette, dither=Image.Dither.NONE))
    written = io.BytesIO()
    frames[0].save(written, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return written.getvalue()


def _frame(file: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(file), formats=["PNG"])
        if image.width * image.height > MOST_PIXELS:
            raise ValueError("The animation's frames are too large.")
        return image.convert("RGB")
    except (OSError, Image.DecompressionBombError):
        raise ValueError("The animation's frames are damaged. Try again.") from None


def _palette(samples: list[Image.Image]) -> Image.Image:
    """One set of colours for all frames, or whatever stands still would flicker."""
    width, height = samples[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for at, sample in enumerate(samples):
        sheet.paste(sample, (0, at * height))
    palette = sheet.quantize(255, dither=Image.Dither.NONE)
    # Pillow matches colours coarsely, and would leave the paper a little grey on a white slide.
    paper = Image.new("RGB", (1, 1), "white").quantize(palette=palette).tobytes()[0]
    colours = palette.getpalette() or []
    colours[3 * paper : 3 * paper + 3] = (255, 255, 255)
    palette.putpalette(colours)
    return palette
