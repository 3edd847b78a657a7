"""The seeds that are spelled out: logs, requests, protocol messages, views and robots."""

import json
import struct
from collections.abc import Iterator

from command import ROOT

Seeds = Iterator[bytes]

SEPARATOR = b"\n@@@\n"  # As in target.h.


def parts(*each: object) -> bytes:
    """Joins the parts of an input. What is neither bytes nor text is spelled as JSON."""
    texts = [part if isinstance(part, bytes | str) else json.dumps(part) for part in each]
    return SEPARATOR.join(part.encode() if isinstance(part, str) else part for part in texts)


def text_log() -> Seeds:
    table = 'time,volts,mode,ok\n1700000000.5,24.1,"a,""b",true\n1700000001,nan,007,NA\n'
    for log in [
        table,
        table.encode("utf-16"),
        b"Title\r\n# note\r\nDate;Time;T \xb0C\r\n31.01.2024;23:59:59,5;1.234,5\r\n",
        'datetime\tn\n2024-05-15T08:30:00.25+02:00\t1e3\n15 May 2024 8:30 PM\t"1,234.5"\n',
        "Time (ms)|n\n12|#DIV/0!\n13|-inf\n",
        "time,n\n23:59:59.9,1\n00:00:01,2\n",
        '{"header":{"stamp":{"sec":1,"nanosec":2}},"a":[1,NaN]}\n// note\n{"header":{}}\n',
        '{"ts":1700000000000,"s":"\\u00e9"}\n{"ts":"2024-05-15 08:30:00Z","s":null}\n',
    ]:
        yield parts("", "", "", "", log)
    yield parts("clock.now", "us", "", "", '{"clock":{"now":12}}\n')
    yield parts("when", "", "mdy", "comma", "when;n\n01/02/2024 10:00;1,234\n")


def from_client() -> Seeds:
    subscriptions = [{"id": 7, "channelId": 1}, {"id": 8, "channelId": 2}]
    yield parts(
        "",
        {"op": "subscribe", "subscriptions": subscriptions},
        {"op": "unsubscribe", "subscriptionIds": [7]},
        {"op": "getParameters"},
    )
    patterns = {"topics": ["/imu", "/*/l*t"], "exclude": ["/camera/*"]}
    yield parts(
        "extension", {"op": "tailrace.subscribe", **patterns, "patient": True, "documents": True}
    )


def from_server() -> Seeds:
    def text(value: bytes) -> bytes:
        return struct.pack("<I", len(value)) + value

    form = {"topic": "/map", "encoding": "protobuf", "schemaName": "T", "schema": "AAEC"}
    advertised = {"op": "advertise", "channels": [{"id": 1, **form}]}
    message = struct.pack("<BIQ", 1, 1, 5) + b"payload"
    plain = parts({"op": "serverInfo", "name": "bridge", "sessionId": "1"}, advertised, message)
    yield parts(
        plain,
        struct.pack("<BQ", 2, 9),
        {"op": "status", "level": 1, "message": "Unknown channel ID: 1"},
        {"op": "unadvertise", "channelIds": [1]},
        b"",
        plain,
    )
    tag = {"version": "1", "recording": "run", "writer": "0" * 15 + "1", "channel": "1"}
    tag |= {"role": "temporal", "latch": "1", "max_age": "5", "video": "true"}
    stream = {"op": "tailrace.stream", "id": 2, "name": "rover", "labels": {"a": "b"}, **form}
    row = struct.pack("<BIQqqqqQII", 0x80, 2, 3, 4, 5, 6, -1, 8, 1, 1)
    row += text(b"frame") + struct.pack("<Bq", 0, 9) + text(b"n") + b"{}"
    for more in ({}, {"adopted": "true"}):
        extended = parts(
            {"op": "serverInfo", "name": "rover", "metadata": {"tailrace.extension": "1"}},
            stream | {"metadata": {f"tailrace.{k}": v for k, v in (tag | more).items()}},
            row,
            {"op": "tailrace.ready"},
        )
        yield parts(
            extended,
            {"op": "tailrace.metadata", "name": "vehicle", "values": {"serial": "7"}},
            b"\x81" + text(b"map") + text(b"image/x-pgm") + b"P5",
            {"op": "status", "level": 1, "id": "tailrace.drops", "tailrace.drops": {"/map": 3}},
            b"",
            extended,
        )


def view_yaml() -> Seeds:
    yield (ROOT / "src/demo/battery.yaml").read_bytes()
    yield b"""type: metrics_view
connector: lake
database: robots
database_schema: fleet
model: trips
timeseries: at
watermark: max(at)
smallest_time_grain: minute
first_day_of_week: 7
cache: {enabled: true, key_sql: "SELECT 1; -- key", key_ttl: P1DT12H}
dimensions: [&robot {column: robot, label: Robot}]
measures:
  - {name: a, expression: count(*), format_preset: humanize, treat_nulls_as: 0.5}
  - {name: b, expression: a + 1, type: derived, requires: a, format_d3: ".2f"}
"""


def metrics_query() -> Seeds:
    where = {"text": ["a", "b'"], "real": {"gte": 20, "lt": "22.5"}, "date": {"neq": "2024-01-01"}}
    either = {"or": [{"text": {"ilike": "a%"}}, {"integer": None}, {"flag": {"nin": [True]}}]}
    year = {"start": "2023-01-01T00:00:00Z", "end": "1704067200000000000"}
    queries: list[dict[str, object]] = [
        {"measures": ["ratio"], "dimensions": ["text"], "where": where | either},
        {"grain": "100ms", "time_range": {"last": "1h30m", "offset": "P1W"}, "use_cache": False},
        {"grain": "month", "time_zone": "Europe/Berlin", "time_range": year, "fill": True},
        {"grain": "week", "time_range": {"last": "1y"}, "compare": {"offset": "1mo"}},
        {"time_range": year, "compare": True, "having": {"count_delta": {"gt": 1}}},
        {"dimensions": "flag", "sort": ["-count", "flag"], "limit": 5, "offset": 2},
    ]
    return (parts({"view": "view", **query}) for query in queries)


def http() -> Seeds:
    span = {"start": "0", "end": 3000, "buckets": 4, "timeline": "log_time"}
    plot = {"topic": "/Scalars", "path": ["values", 1], **span}
    circle = {"latitude": 48, "longitude": 11, "radius": 100, "tolerance": 0.5}
    lookups = [{"frame": "base", "stamp": "7000000008"}]
    bodies: dict[str, object] = {
        "state": "",
        "fields": {"topic": "/Lines", "recording": "run"},
        "message": {"topic": "/Scalar", "timeline": "frame", "at": 1},
        "series": plot,
        "plot/line": plot,
        "plot/bands": {**plot, "topic": "/TextLog", "path": ["level"]},
        "histogram": {"topic": "/", "recursive": True, "exact": True, **span},
        "timelines": {"recording": "run", "timeline": "frame"},
        "image": {"topic": "/Image"},
        "image/stats": {"topic": "/Image"},
        "mesh": {"topic": "/Mesh3D", "entity": "a"},
        "tensor": {"topic": "/Tensor", "dimensions": [1, 0], "indices": [0, 0]},
        "tensor/stats": {"topic": "/Tensor"},
        "video/asset": {"topic": "/AssetVideo", "file": True},
        "video/stream": {"topic": "/CompressedVideo", "after": "0"},
        "log": {"topic": "/TextLog", "words": ["low"], "from": 0, "offset": -1, "count": 2},
        "gps/track": {"topic": "/GpsFix", **circle},
        "gps/fix": {"topic": "/GpsFix", "at": 1000},
        "transforms": {"fixed_frame": "map", "lookups": lookups},
        "scene": {"topic": "/Points3D", "color_by": "z", "known": ""},
        "metrics": {"view": "battery"},
    }
    for route, body in bodies.items():
        yield parts(f"/api/{route}", "", "127.0.0.1:8764", "", "Bearer secret", "", body)
    yield parts("/", "a=b&token=%73ecret", "[::1]:80", "https://example.org", "", "")
    by_cookie = ("", "rover:80", "http://rover:80", "", "a=b; tailrace_token_80=secret")
    yield parts("/api/state", *by_cookie)
    watch = 'watch 7 /api/message {"topic": "/Scalar"}'
    yield parts("/api/watch", *by_cookie, watch, "next 7", "watch 8 /api/state", "end 7")


def urdf() -> Seeds:
    yield (ROOT / "src/demo/rover.urdf").read_bytes()
    yield b"""<?xml version="1.0"?><!DOCTYPE robot><!-- An arm. -->
<robot name="a&amp;&#98;"><material name="red"><color rgba="1 0 0 1"/></material>
<link name="a"><visual><origin xyz="1 2 3" quat_xyzw="0 0 0 1"/><material name="red"/>
<geometry><mesh filename="package://arm/a.stl" scale="1 1 2"/></geometry></visual></link>
<link name="b"><visual><geometry><sphere radius="1e-1"/></geometry></visual></link>
<link name="c"><![CDATA[<>]]></link>
<joint name="j" type="prismatic"><parent link="a"/><child link="b"/><axis xyz="0 0 2"/></joint>
<joint name="k" type="revolute"><parent link="b"/><child link="c"/><origin rpy="0 1 0"/>
<mimic joint="j" multiplier="2" offset="1"/></joint></robot>"""


WRITERS = [text_log, from_client, from_server, view_yaml, metrics_query, http, urdf]
