"""Takes the engine's answers into pyarrow."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ._conversions import converting
from ._errors import CollectedSpan, CollectedWarning, warn_caller
from ._notebook import show_as_grid

if TYPE_CHECKING:
    import pyarrow as pa

    from ._engine import PlainTable, PlainValue


@dataclass
class _Stream:
    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


@dataclass
class _Array:
    capsules: PlainValue

    def __arrow_c_array__(self, requested_schema: object = None) -> PlainValue:
        return self.capsules


def to_table(answer: PlainTable) -> pa.Table:
    import pyarrow as pa

    capsule, collected, clears = answer
    with converting():
        table = pa.RecordBatchReader.from_stream(_Stream(capsule)).read_all()
    spans = [CollectedSpan(*span) for span in collected]
    if spans:
        warn_caller(CollectedWarning(spans))
    notes = {"tailrace.collected": [asdict(span) for span in spans], "tailrace.clears": clears}
    metadata = {key: json.dumps(note) for key, note in notes.items() if note}
    return show_as_grid(table.replace_schema_metadata(metadata) if metadata else table)


def to_value(capsules: PlainValue) -> Any:
    """Timestamps become integer nanoseconds, which a datetime cannot hold."""
    import pyarrow as pa

    array = pa.array(_Array(capsules))
    plain_type = _without_timestamps(array.type)
    return (array if plain_type == array.type else array.view(plain_type))[0].as_py()


def _without_timestamps(type: pa.DataType) -> pa.DataType:
    import pyarrow as pa

    if pa.types.is_timestamp(type):
        return pa.int64()
    if pa.types.is_struct(type):
        return pa.struct([field.with_type(_without_timestamps(field.type)) for field in type])
    if pa.types.is_list(type):
        return pa.list_(type.value_field.with_type(_without_timestamps(type.value_type)))
    return type
