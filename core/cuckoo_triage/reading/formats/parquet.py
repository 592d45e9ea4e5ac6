"""Parquet files."""

import io
from itertools import chain

import numpy as np
import pyarrow as pa
from msgspec import structs

from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.formats.grid import Grid, cell_text, grid_of
from cuckoo_triage.reading.limits import check_shape, check_size

UNREADABLE = message("This Parquet file is damaged or incomplete. Export it again.")


def read_parquet(content: bytes) -> Grid:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(io.BytesIO(content))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns, margin=0)
        check_size(sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups)))
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]  # pandas' own
        batches = (zip(*map(_texts, batch.columns), strict=True) for batch in file.iter_batches(2000, columns=names))
        grid = grid_of(chain([names], chain.from_iterable(batches)))
    except (pa.ArrowException, OSError):
        raise Refusal(UNREADABLE) from None
    return structs.replace(grid, declared=tuple(map(Column, names)))


def _texts(column: pa.Array) -> list[str]:
    cells = column.to_pylist()
    if column.type == pa.float32():
        cells = [None if cell is None else np.float32(cell) for cell in cells]
    return ["; ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell) for cell in cells]
