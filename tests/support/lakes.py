"""Runs `tailrace export`, and reads what it wrote with pyarrow."""

import pyarrow as pa
import pyarrow.dataset

from command import run

DAY = 86_400 * 10**9
PARTITIONS = pa.schema([("topic", pa.string()), ("robot", pa.string()), ("day", pa.string())])


def export(lake, *arguments, robot="r7"):
    """Returns what it printed."""
    labels = ["--label", f"robot={robot}"] if robot else []
    outcome = run("export", *arguments, *labels, "-o", lake)
    assert outcome.status == 0, outcome.err
    return outcome.out


def files(lake):
    return sorted(path.relative_to(lake) for path in lake.rglob("*.parquet"))


def table(lake, topic):
    partitioning = pyarrow.dataset.partitioning(PARTITIONS, flavor="hive")
    whole = pyarrow.dataset.dataset(
        [str(lake / name) for name in files(lake)], partitioning=partitioning
    )
    is_wanted = pyarrow.dataset.field("topic") == topic
    schemas = [part.physical_schema for part in whole.get_fragments(is_wanted)]
    schema = pa.unify_schemas([*schemas, PARTITIONS])
    return whole.replace_schema(schema).to_table(filter=is_wanted)


def column(lake, topic="/n", name="n"):
    """Sorted, with times as nanoseconds."""
    values = table(lake, topic).sort_by(name)[name]
    return (values.cast(pa.int64()) if pa.types.is_timestamp(values.type) else values).to_pylist()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
