"""A REDCap export has a row for each event and each repeat of a form. This makes one row of each record."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Ints
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, message
from cuckoo_triage.reading.lexicon.names import redcap_part
from cuckoo_triage.reading.source import ReadOptions
from cuckoo_triage.reading.spelling import find_name, listing


class Records(Struct, frozen=True):
    columns: dict[str, pa.Array]
    count: int
    events: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()


def by_record(columns: dict[str, pa.Array], options: ReadOptions) -> Records:
    """Each field takes its first value, or the chosen event's if that has the field. Any other table stays as it is."""
    ids, *_rest = columns.values()
    parts = {part: name for name in list(columns)[1:5] if (part := redcap_part(name))}
    in_event = columns[parts["event"]] if "event" in parts else pa.repeat("", len(ids))
    events = tuple(event for event in pc.unique(in_event).to_pylist() if event)
    chosen = _chosen_event(options.redcap_event, events)
    if not parts or not _filled(ids).all():
        return Records(columns, len(ids))
    records = ids.dictionary_encode().indices.to_numpy().astype(np.int64)
    preferred = pc.equal(in_event, chosen or "\0").to_numpy(zero_copy_only=False)
    count = int(records.max()) + 1
    merged = {
        name: _first(texts, records, count, preferred) for name, texts in columns.items() if name not in parts.values()
    }
    how = (
        message(
            "Each field has its value from the event “{event}”, or its first value if that event lacks the field.",
            event=chosen,
        )
        if chosen
        else message("Each field has its first value, which may be from a later event if the earlier ones lack it.")
    )
    note = message(
        "This REDCap export's {rows} rows were joined into {records} records. {how}",
        rows=f"{len(ids):,}",
        records=f"{count:,}",
        how=how,
    )
    return Records(merged, count, events, (note,))


def _chosen_event(wanted: str | None, events: tuple[str, ...]) -> str | None:
    found = None if wanted is None else find_name(wanted, events)
    if wanted is not None and found is None:
        raise Refusal(
            message(
                "There is no REDCap event “{name}”. The file has: {names}.",
                name=wanted,
                names=listing(events or ["–"], 30),
            )
        )
    return found


def _filled(texts: pa.Array) -> Flags:
    return pc.binary_length(texts).to_numpy() > 0


def _first(texts: pa.Array, records: Ints, count: int, preferred: Flags) -> pa.Array:
    filled = _filled(texts)
    rows = np.flatnonzero(filled & preferred if (filled & preferred).any() else filled)
    firsts = np.full(count, len(texts))
    np.minimum.at(firsts, records[rows], rows)
    return pa.concat_arrays([texts, pa.array([""])]).take(firsts)
