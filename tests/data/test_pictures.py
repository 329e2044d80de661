import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from meanshift_lab import data
from meanshift_lab.data.pictures import from_lab, to_lab

RGB = np.random.default_rng(0).integers(256, size=(6, 9, 3), dtype=np.uint8)


def load(image, kind="PNG", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return data.load_table(file.getvalue())


def pixels_of(file):
    return np.asarray(Image.open(io.BytesIO(file)))


def test_lab_has_the_published_values_and_goes_back():
    corners = np.array([[255, 255, 255], [0, 0, 0], [255, 0, 0], [0, 0, 255]], dtype=np.uint8)
    expected = [[100, 0, 0], [0, 0, 0], [53.24, 80.09, 67.20], [32.30, 79.19, -107.86]]
    np.testing.assert_allclose(to_lab(corners), expected, atol=0.02)
    picture = load(RGB)
    assert (pixels_of(picture.painted(picture.colours)) == RGB).all()


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_a_photograph_is_turned_upright_before_it_is_scaled(orientation, turns):
    stored = np.zeros((600, 1200, 3), dtype=np.uint8)
    stored[:300, :400] = 255
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    picture, upright = load(stored, "JPEG", exif=exif), np.rot90(stored, turns)
    height, width = upright.shape[:2]
    assert picture.report.notes == (
        f"Scaled down from {width:,} × {height:,} to {picture.width} × {picture.height} pixels.",
    )
    assert 159_000 < len(picture.frame) < 161_000
    x, y = (picture.pixels * width / picture.width).astype(int).T
    assert ((picture.frame["L*"] > 50) == (upright[y, x, 0] > 0)).mean() > 0.995


@pytest.mark.parametrize("kind", ["alpha", "palette", "colour key", "grey alpha", "16-bit key"])
def test_transparent_pixels_are_left_out_and_come_back_transparent(kind):
    grey = np.array([[0, 100, 200], [100, 0, 200]], dtype=np.uint8)
    alpha = np.where(grey, 255, 0).astype(np.uint8)
    picture = {
        "alpha": lambda: load(np.dstack([grey, grey, grey, alpha])),
        "palette": lambda: load(Image.fromarray(grey).convert("P"), transparency=0),
        "colour key": lambda: load(np.dstack([grey] * 3), transparency=(0, 0, 0)),
        "grey alpha": lambda: load(np.dstack([grey, alpha])),
        "16-bit key": lambda: load(grey.astype(np.uint16) * 257, transparency=0),
    }[kind]()
    assert picture.pixels.tolist() == [[1, 0], [2, 0], [0, 1], [2, 1]]
    assert picture.report.notes == ("Left out 2 transparent pixels.",)
    assert (pixels_of(picture.painted(picture.colours, lossy=True)) == np.dstack([grey, grey, grey, alpha])).all()
    assert pixels_of(picture.mask([0, 300, 0, -1])).tolist() == [[65535, 0, 300], [0, 65535, 65535]]


def test_grey_is_clustered_by_lightness_and_16_bits_keep_their_depth():
    deep = load(np.array([[0, 30_000, 30_001, 65_535]], dtype=np.uint16))
    assert deep.channels == load(RGB[..., 0]).channels == ("L*",)
    assert deep.frame["L*"].tolist() == pytest.approx([0, 49.1, 49.1, 100], abs=0.1)
    assert deep.frame["L*"].is_unique


def test_cmyk_and_colour_profiles_are_read():
    orange = Image.new("RGB", (16, 16), (240, 120, 20))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for picture in (
        load(orange.convert("CMYK"), "JPEG"),
        load(orange, icc_profile=profile),
        load(orange, icc_profile=b"broken"),
    ):
        np.testing.assert_allclose(from_lab(picture.colours)[0].astype(int), [240, 120, 20], atol=3)
    # With its red and blue primaries exchanged, a profile shows the same numbers as another colour.
    swapped = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    np.testing.assert_allclose(
        from_lab(load(orange, icc_profile=swapped).colours)[0].astype(int), [20, 120, 240], atol=3
    )


def test_refusals():
    whole = load(RGB).raw
    header = b"IHDR" + struct.pack(">II", 60_000, 50_000) + whole[24:29]
    absurd = whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]
    for raw, cause in [
        (absurd, "60,000 × 50,000 pixels"),
        (whole[:90], "damaged"),
        (b"GIF89a" + bytes(50), "PNG or a JPEG"),
    ]:
        with pytest.raises(ValueError, match=cause):
            data.load_table(raw)
    with pytest.raises(ValueError, match="0 pixels that can be seen"):
        load(np.zeros((3, 3, 4), dtype=np.uint8))


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_damaged_file_is_read_or_refused_in_words(kind):
    whole, rng, refusals = load(RGB, kind).raw, np.random.default_rng(0), set()
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[rng.integers(8, len(whole))] = rng.integers(256)
        try:
            data.load_table(bytes(damaged))
        except ValueError as error:
            refusals.add(str(error)[:14])
    assert refusals == {"The picture is"}
