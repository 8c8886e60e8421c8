"""The data set on disk: Parquet shards, an index and a card, for Hugging Face `datasets`."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Array2D, Dataset, Features, Image, List, Value, disable_progress_bars
from jinja2 import Template
from pyarrow import parquet

from schemas.base import InputError
from schemas.body import Measurements
from schemas.perception import KEYPOINTS
from sim_core.body.model import load_body_template

type Row = dict[str, Any]

SHARD_SIZE = 50  # outfits
SPLIT_CYCLE = ("train",) * 8 + ("validation", "test")  # the splits of consecutive shards
CARD_TEMPLATE_PATH = Path(__file__).with_name("card.md")

_STRING = Value("string")
_INTEGER = Value("int32")
_POINTS = Array2D((None, 3), "float32")
INDEX_FEATURES = {
    "id": _INTEGER,
    "layers": _INTEGER,
    "names": List(_STRING),
    "tucked": Value("bool"),
    "build": _STRING,
    "height": Value("float32"),
    "pose": _STRING,
    "skin_tone": _INTEGER,
    "dropped": List(_STRING),
}
_GARMENT_FEATURES = {
    **dict.fromkeys(("name", "kind", "style", "fabric", "print", "template", "pattern"), _STRING),
    "layer": _INTEGER,
    "texture": Image(),
    "vertices": _POINTS,
    "posed_vertices": _POINTS,
    "faces": Array2D((None, 3), "int32"),
    "crossings_in_pose": _INTEGER,
}
_VIEW_FEATURES = {
    "name": _STRING,
    "outermost_layer": _INTEGER,
    "image": Image(),
    "mask": Image(),
    "keypoints": _POINTS,
    "camera": _STRING,
}
FEATURES = Features(
    {
        **INDEX_FEATURES,
        "program": _STRING,
        "measurements": dict.fromkeys(Measurements.model_fields, Value("float32")),
        "body_vertices": _POINTS,
        "body_posed_vertices": _POINTS,
        "garments": List(_GARMENT_FEATURES),
        "views": List(_VIEW_FEATURES),
    }
)


def claim_directory(directory: Path, settings: Mapping[str, object]) -> None:
    """Record `settings` in `directory`. Raise InputError if it has other settings or files."""
    settings_path = directory / "settings.json"
    if settings_path.is_file():
        stored_settings = json.loads(settings_path.read_text(encoding="utf-8"))
        if stored_settings != settings:
            raise InputError(
                f"{directory} holds a set made with {stored_settings}. "
                "Use those, or another folder."
            )
    elif directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise InputError(f"{directory} holds other files. Name a new or empty folder.")
    directory.mkdir(parents=True, exist_ok=True)
    settings_path.write_text(json.dumps(settings), encoding="utf-8")


def get_shard_path(directory: Path, shard: int) -> Path:
    return directory / "data" / f"{SPLIT_CYCLE[shard % len(SPLIT_CYCLE)]}-{shard:05d}.parquet"


def count_rows(directory: Path, shard: int) -> int:
    path = get_shard_path(directory, shard)
    return int(parquet.read_metadata(path).num_rows) if path.exists() else 0


def append_rows(directory: Path, shard: int, rows: Sequence[Row]) -> None:
    """Add `rows` to the end of `shard`, atomically."""
    disable_progress_bars()
    path = get_shard_path(directory, shard)
    table = Dataset.from_list(list(rows), FEATURES).data.table
    if path.exists():
        table = pa.concat_tables([parquet.read_table(path).cast(table.schema), table])
    _write_table(table, path)


def read_rows(directory: Path, split: str, columns: Sequence[str]) -> Iterator[Row]:
    """Yield the `columns` of the rows of `split`, by id. An image is a dict that holds `bytes`."""
    if not get_shard_path(directory, 0).is_file():
        raise InputError(f"{directory} holds no data set. Make one with: dressagent-train dataset")
    for path in sorted(directory.glob(f"data/{split}-*.parquet")):
        yield from parquet.read_table(path, columns=list(columns)).to_pylist()


def write_metadata(directory: Path, settings: Mapping[str, object]) -> Counter[str]:
    """Write the index, the body's faces and the card. Return the rejection counts by reason."""
    index_rows = _collect_index_rows(directory)
    _write_table(pa.Table.from_pylist(index_rows), directory / "index.parquet")
    np.save(directory / "body_faces.npy", load_body_template().faces)
    rejection_counts = Counter(reason for row in index_rows for reason in row["dropped"])
    value_counts = {
        column: sorted(Counter(row[column] for row in index_rows).items())
        for column in ("split", "layers", "build", "pose")
    }
    card = Template(CARD_TEMPLATE_PATH.read_text(encoding="utf-8")).render(
        **settings,
        count=len(index_rows),
        counts=value_counts,
        dropped=rejection_counts,
        keypoints=KEYPOINTS,
    )
    (directory / "README.md").write_text(card + "\n", encoding="utf-8")
    return rejection_counts


def _collect_index_rows(directory: Path) -> list[Row]:
    """Return each sample's `INDEX_FEATURES` and its location in the shards, by id."""
    index_rows = []
    for path in directory.glob("data/*.parquet"):
        location = {"split": path.name.split("-")[0], "shard": f"data/{path.name}"}
        rows = parquet.read_table(path, columns=list(INDEX_FEATURES)).to_pylist()
        index_rows += [row | location | {"row": index} for index, row in enumerate(rows)]
    return sorted(index_rows, key=lambda row: row["id"])


def _write_table(table: pa.Table, path: Path) -> None:
    """Write `table` as Parquet, so that `path` never holds a partial file."""
    path.parent.mkdir(exist_ok=True)
    temporary_path = path.with_suffix(".partial")
    parquet.write_table(table, temporary_path, compression="zstd")
    temporary_path.replace(path)
