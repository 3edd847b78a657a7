"""A small fleet's battery readings, and a project that has one view of them for each engine."""

import csv
import io
import json
import random
from datetime import datetime, timedelta, timezone

from script import scripted

ROBOTS = ["r1", "007", "O'Neil/é"]
HOSTILE = ["x' OR '1'='1", "\\", "\\'; DROP TABLE battery; --", "50%_off", "$1 ? :a", "a\nb", ""]
MODES = ["auto", "Auto", "Zed", "éco", "ÉCO", "auto ", None, *HOSTILE]
# The clocks change in Berlin at the first two, and in New York at the last.
MOMENTS = ["2024-03-31T01:00", "2024-10-27T01:00", "2024-11-03T06:00"]

VIEW = {
    "timeseries": "log_time",
    "dimensions": [
        {"column": "robot"},
        {"column": "mode"},
        {"column": "charging"},
        {"column": "faults"},
        {"name": "level", "expression": "CASE WHEN volts < 23 THEN 'low' ELSE 'fine' END"},
    ],
    "measures": [
        {"name": "samples", "expression": "count(*)", "treat_nulls_as": 0},
        {"name": "mean_volts", "expression": "avg(volts)"},
        {"name": "least_volts", "expression": "min(volts)"},
        {"name": "all_faults", "expression": "sum(faults)"},
        {"name": "mean_faults", "expression": "avg(faults)"},
        {"name": "modes", "expression": "count(DISTINCT mode)"},
        {"name": "last_seen", "expression": "max(log_time)"},
        {
            "name": "sag",
            "type": "derived",
            "requires": ["mean_volts", "least_volts"],
            "expression": "mean_volts - least_volts",
        },
    ],
}


def make_readings():
    """In whole microseconds, which is what PostgreSQL keeps."""
    chance = random.Random(7)
    readings = []
    for index in range(900):
        moment = datetime.fromisoformat(chance.choice(MOMENTS)).replace(tzinfo=timezone.utc)
        micros = (
            chance.randrange(-26 * 3600 * 10**6, 26 * 3600 * 10**6) if index > 20 else index % 2
        )
        readings.append(
            {
                "log_time": moment + timedelta(microseconds=micros),
                "robot": chance.choice(ROBOTS),
                "mode": chance.choice(MODES),
                "charging": chance.choice([True, False, None]),
                "faults": chance.choice([0, 0, 1, 5, None]),
                "volts": chance.uniform(21, 26) if index % 9 else None,
            }
        )
    return sorted(readings, key=lambda reading: reading["log_time"])


def record_readings(folder, readings):
    epoch = datetime.fromtimestamp(0, timezone.utc)
    for index, robot in enumerate(ROBOTS):
        with scripted(folder / f"{index}.mcap", recording=robot) as script:
            for reading in (each for each in readings if each["robot"] == robot):
                nanos = (reading["log_time"] - epoch) // timedelta(microseconds=1) * 1000
                fields = {key: reading[key] for key in ["mode", "charging", "faults", "volts"]}
                # A script's words are split at spaces.
                text = json.dumps(fields, separators=(",", ":")).replace(" ", "\\u0020")
                script.log("/battery", nanos, text)


def insert_readings(postgres, readings):
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(
        ["NULL" if value is None else value for value in reading.values()] for reading in readings
    )
    columns = "robot text, mode text, charging boolean, faults bigint, volts double precision"
    postgres.execute(f"CREATE TABLE battery (log_time timestamptz, {columns})")
    postgres.execute("COPY battery FROM STDIN (FORMAT csv, NULL 'NULL')", lines.getvalue())


class Project:
    """Writes a project's files. JSON is YAML."""

    def __init__(self, folder):
        self.folder = folder
        for kind in ["metrics", "connectors", "models"]:
            (folder / kind).mkdir(parents=True)

    def connector(self, name, driver, **settings):
        text = json.dumps({"type": "connector", "driver": driver, **settings}, default=str)
        (self.folder / f"connectors/{name}.yaml").write_text(text)
        return name

    def view(self, name, sql=None, **keys):
        if sql:
            (self.folder / f"models/{name}.sql").write_text(sql)
            keys["model"] = name
        path = self.folder / f"metrics/{name}.yaml"
        path.write_text(json.dumps({"type": "metrics_view", **keys}, default=str, indent=1))
        return path

    def listing(self, name, connector, sql, *columns, **keys):
        """A view that counts a model's rows by these columns."""
        dimensions = [{"column": column} for column in columns]
        measures = [{"name": "total", "expression": "count(*)"}]
        return self.view(
            name, sql, connector=connector, dimensions=dimensions, measures=measures, **keys
        )
