"""Reading a million rows, against pandas told the exact format; exporting them; and opening wide tables."""

import io
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.common import seconds
from meanshift_lab import data

N_ROWS = 1_000_000


def read_with_pandas(raw: bytes, options: dict[str, str]) -> object:
    return pd.read_csv(io.BytesIO(raw), **options)


def main() -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(N_ROWS, 3)).round(4), columns=["a", "b", "c"])
    frame = frame.assign(id=np.arange(N_ROWS), site=random.choice(["Lyon", "Nimes", "Metz"], N_ROWS))
    plain = data.frame_csv(frame)
    european = plain.replace(b",", b";").replace(b".", b",").replace(b"Nimes", "Nîmes".encode("cp1252"))
    files = {
        "plain CSV, a tenth of the rows": (data.frame_csv(frame[: N_ROWS // 10]), {}),
        "plain CSV": (plain, {}),
        "semicolons, decimal commas, Windows-1252": (european, {"sep": ";", "decimal": ",", "encoding": "cp1252"}),
        "UTF-16": (plain.decode().encode("utf-16"), {"encoding": "utf-16"}),
        "spaces": (plain.replace(b",", b"   "), {"sep": r"\s+"}),
        "quoted thousands": (
            frame.assign(a=(frame.a * 1e5).map("{:,.2f}".format)).to_csv(index=False).encode(),
            {"thousands": ","},
        ),
    }
    for name, (raw, options) in files.items():
        ours, theirs = seconds(partial(data.load_table, raw)), seconds(partial(read_with_pandas, raw, options))
        print(f"{name}: {ours:.2f} s, pandas {theirs:.2f} s, ratio {ours / theirs:.1f}")

    for shape in ((64, 6_830), (50, 16_000)):
        wide = pd.DataFrame(random.normal(size=shape).round(3)).add_prefix("gene ").to_csv(index=False).encode()
        reading, preparing = partial(data.load_table, wide), partial(data.prepare, data.read_table(wide))
        print(
            f"{shape[0]} x {shape[1]:,}: read in {seconds(reading, 1):.1f} s, prepared in {seconds(preparing, 1):.1f} s"
        )

    table = data.load_table(plain)
    prepared = data.prepare(table.frame)
    for export in (data.labelled_csv, data.labelled_xlsx):
        print(f"{export.__name__}: {seconds(partial(export, table, prepared, prepared.rows % 5), 1):.1f} s")
