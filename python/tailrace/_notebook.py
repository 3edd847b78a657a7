"""How databases and answers show in a notebook."""

from __future__ import annotations

import sys
import weakref
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pyarrow as pa

    from ._summaries import RecordingSummary

_ROWS, _COLUMNS, _TOPICS, _CELL_LENGTH, _ITEMS = 20, 40, 200, 80, 8
_STYLE = """<style>
table.tailrace :is(caption, th, td) { white-space: nowrap }
table.tailrace caption { caption-side: top; text-align: left }
</style>"""

# By id, since a table has no hash. Other people's tables keep their looks.
_answers: weakref.WeakValueDictionary[int, pa.Table] = weakref.WeakValueDictionary()


def show_as_grid(table: pa.Table) -> pa.Table:
    """pyarrow's tables cannot be subclassed, so IPython is told of their type instead."""
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        _answers[id(table)] = table
        formatter = shell.display_formatter.formatters["text/html"]
        if type(table) not in formatter:
            formatter.for_type(type(table), lambda t: table_html(t) if id(t) in _answers else None)
    return table


def table_html(table: pa.Table) -> str:
    head = _flatten(table.slice(0, _ROWS))
    shown = head.select(range(min(head.num_columns, _COLUMNS)))
    caption = f"{_part(shown.num_rows, table.num_rows, 'row')}, "
    caption += _part(shown.num_columns, head.num_columns, "column")
    if b"tailrace.collected" in (table.schema.metadata or {}):
        caption += "; incomplete, since rows were collected"
    columns = [[_spell(value) for value in column] for column in shown.columns]
    return _grid(caption, shown.column_names, zip(*columns, strict=True))


def _flatten(table: pa.Table) -> pa.Table:
    """Gives each member of a struct a column with a dotted name, as the command's tables do."""
    import pyarrow as pa

    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table


def recordings_html(recordings: list[RecordingSummary], problems: list[str]) -> str:
    parts = [_recording_html(recording) for recording in recordings] or ["<p>No recordings</p>"]
    return "".join([*parts, *(f"<p>{escape(problem)}</p>" for problem in problems[:_ROWS])])


def _recording_html(recording: RecordingSummary) -> str:
    info = recording.info
    topics = sorted(recording.topics.items())[:_TOPICS]
    facts = [info.name or info.id, *(f"{name}={value}" for name, value in info.labels.items())]
    facts.append(_part(len(topics), len(recording.topics), "topic"))
    if span := recording.timelines.get("log_time"):
        facts.append(f"{_timestamp(span.start_ns)} to {_timestamp(span.end_ns)}")
    rows = (
        [
            name,
            ", ".join(dict.fromkeys(c.schema_name or c.encoding for c in topic.channels)),
            f"{topic.rows:,}",
        ]
        for name, topic in topics
    )
    return _grid(", ".join(facts), ["topic", "type", "rows"], rows)


def _timestamp(nanoseconds: int, unit: str = "ns") -> str:
    import numpy as np

    return str(np.array(nanoseconds).astype(f"datetime64[{unit}]"))


def _spell(value: pa.Scalar) -> str:
    """Looks at no more of a value than a cell can show, and keeps nanoseconds."""
    import pyarrow as pa

    if not value.is_valid:
        return "null"
    if isinstance(value, pa.TimestampScalar):
        return _timestamp(value.value, value.type.unit)
    if isinstance(value, pa.StructScalar):
        return "{" + ", ".join(f"{name}: {_spell(each)}" for name, each in value.items()) + "}"
    if isinstance(value, pa.ListScalar):
        rest = ["…"] if len(value.values) > _ITEMS else []
        return "[" + ", ".join([*map(_spell, value.values[:_ITEMS]), *rest]) + "]"
    if isinstance(value, pa.BinaryScalar) and not isinstance(value, pa.StringScalar):
        return f"{value.as_buffer().size:,} bytes"
    try:
        return str(value)
    except (ValueError, OverflowError):  # A time that Python's own types cannot hold.
        return f"{value.value} ({value.type})"


def _part(shown: int, total: int, noun: str) -> str:
    whole = f"{total:,} {noun}{'' if total == 1 else 's'}"
    return whole if shown == total else f"{shown} of {whole}"


def _grid(caption: str, names: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        texts = (c if len(c) <= _CELL_LENGTH else c[: _CELL_LENGTH - 1] + "…" for c in cells)
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    # The classes keep MathJax from reading what stands between dollar signs.
    return (
        f'{_STYLE}<table class="tailrace tex2jax_ignore mathjax_ignore">'
        f"<caption>{escape(caption)}</caption>"
        f"<thead>{line('th', names)}</thead><tbody>{body}</tbody></table>"
    )
