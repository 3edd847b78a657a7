"""Messages that Cyclone DDS and rosbags encoded, described by IDL."""

import enum
import itertools
from dataclasses import dataclass
from typing import Optional

import pytest
from cyclonedds.idl import IdlBitmask, IdlEnum, IdlStruct, IdlUnion, annotations, types
from cyclonedds.idl._support import Endianness
from rosbags.typesys import Stores, get_types_from_idl, get_typestore

from command import cat, row
from recordings import record

FORMS = ["final", "appendable", "mutable"]

SCHEMA = """
module lab {
  const long ROWS = 1 + 1;
  enum Mode { IDLE, @value(5) DRIVE };
  @bit_bound(8) enum Gear { LOW, HIGH };
  @bit_bound(16) bitmask Faults { HOT, COLD };
  typedef short Grid[ROWS][3];
  INNER @autoid(HASH) struct Point { octet id; @hashid("x") double at; @optional string tag; };
  CHOICE union Reading switch (short) {
    case 1: case -2: double level;
    case 3: Point point;
    default: string note;
  };
  OUTER struct Base { boolean ok; };
  OUTER struct Survey : Base {
    @id(10) unsigned long long large;
    @optional double maybe;
    Mode mode;
    Gear gear;
    Faults faults;
    Grid grid;
    string<8> words[2][2];
    sequence<Mode> modes;
    sequence<octet> blob;
    sequence<double, 4> levels;
    sequence<sequence<long> > rows;
    sequence<Point> points;
    @id(70000) sequence<Reading> readings;
    map<long, double> gains;
    float last;
  };
};
"""


@annotations.bit_bound(8)
class Gear(IdlEnum):
    LOW = enum.auto()
    HIGH = enum.auto()


class Mode(IdlEnum):
    IDLE = 0
    DRIVE = 5


@dataclass
@annotations.bit_bound(16)
class Faults(IdlBitmask):
    HOT: bool
    COLD: bool


def survey_maker(outer, inner, choice):
    """A function from a number to a Survey and the JSON that is due for it."""

    @dataclass
    @annotations.extensibility(inner)
    @annotations.autoid("hash")
    class Point(IdlStruct):
        id: types.uint8
        at: types.float64
        annotations.member_hash_id("at", b"x")
        tag: Optional[str]  # noqa: UP045 (Cyclone DDS knows only this spelling.)

    @annotations.extensibility(choice)
    class Reading(IdlUnion, discriminator=types.int16):
        level: types.case[[1, -2], types.float64]
        point: types.case[3, Point]
        note: types.default[str]

    @dataclass
    @annotations.extensibility(outer)
    class Base(IdlStruct):
        ok: bool

    @dataclass
    @annotations.extensibility(outer)
    class Survey(Base):
        large: types.uint64
        annotations.member_id("large", 10)
        maybe: Optional[types.float64]  # noqa: UP045
        mode: Mode
        gear: Gear
        faults: Faults
        grid: types.array[types.array[types.int16, 3], 2]
        words: types.array[types.array[str, 2], 2]
        modes: types.sequence[Mode]
        blob: types.sequence[types.uint8]
        levels: types.sequence[types.float64, 4]
        rows: types.sequence[types.sequence[types.int32]]
        points: types.sequence[Point]
        readings: types.sequence[Reading]
        annotations.member_id("readings", 70000)
        gains: dict[types.int32, types.float64]
        last: types.float32

    def make(n):
        points = [{"id": i, "at": n / 2, "tag": "t" * n if i else None} for i in range(n % 4)]
        point = {"id": 9, "at": 0.25, "tag": None}
        plain = {
            "ok": n % 2 == 0,
            "large": 2**64 - 1 - n,
            "maybe": n + 0.5 if n % 3 else None,
            "grid": [[1, 2, 3], [-4, -5, n]],
            "words": [["a" * (n % 8), "é"], ["", "d"]],
            "levels": [0.5] * (n % 3),
            "rows": [[], [n]][: n % 3],
            "last": 1.5,
        }
        message = Survey(
            **plain,
            mode=Mode.DRIVE,
            gear=Gear.HIGH,
            faults=Faults(HOT=False, COLD=True),
            modes=[Mode.IDLE, Mode.DRIVE],
            blob=[104, 105],
            points=[Point(**each) for each in points],
            readings=[
                Reading(discriminator=-2, value=2.5),
                Reading(point=Point(**point)),
                Reading(discriminator=7, value="odd"),
            ],
            gains={n: 0.5},
        )
        unset = {"level": None, "point": None, "note": None}
        return message, plain | {
            "mode": "DRIVE",
            "gear": "HIGH",
            "faults": 2,
            "modes": ["IDLE", "DRIVE"],
            "blob": "aGk=",
            "points": points,
            "readings": [
                unset | {"_d": -2, "level": 2.5},
                unset | {"_d": 3, "point": point},
                unset | {"_d": 7, "note": "odd"},
            ],
            "gains": [{"key": n, "value": 0.5}],
        }

    return make


def each_wire_form(message):
    for version_2, order in itertools.product([False, True], Endianness):
        yield message.serialize(use_version_2=version_2, endianness=order)


def decoded(path, schema, payloads):
    with record(path) as recorder:
        channel = recorder.channel("/a", "cdr", schema)
        for time, payload in enumerate(payloads):
            recorder.log(channel, time, bytes(payload))
    return [line["message"] for line in cat(path)]


@pytest.mark.parametrize("outer", FORMS)
@pytest.mark.parametrize("inner", [*FORMS, "unmarked final", "unmarked appendable"])
def test_cyclone_dds_in_every_form(tmp_path, outer, inner):
    form = inner.split()[-1]
    # Cyclone DDS writes no mutable unions.
    choice = "appendable" if form == "mutable" else form
    text = SCHEMA.replace("OUTER", f"@extensibility({outer.upper()})")
    for place, mark in {"INNER": form, "CHOICE": choice}.items():
        text = text.replace(place, "" if "unmarked" in inner else f"@{mark}")
    cases = [
        (payload, due)
        for message, due in map(survey_maker(outer, form, choice), range(24))
        for payload in each_wire_form(message)
    ]
    payloads, due = zip(*cases, strict=True)
    path = tmp_path / "run.mcap"
    assert decoded(path, ("lab::Survey", "omgidl", text), payloads) == list(due)
    assert row(path, 'SELECT sum(readings[1].level), count(maybe) FROM "/a"') == [240, 64]


@pytest.mark.parametrize("form", FORMS)
def test_xcdr2_under_ros2msg(tmp_path, form):
    @dataclass
    @annotations.extensibility("final" if form == "mutable" else form)
    class Point(IdlStruct):
        x: types.float64

    @dataclass
    @annotations.extensibility(form)
    class Path(IdlStruct):
        name: str
        points: types.sequence[Point]
        length: types.int64

    text = "string name\nPoint[] points\nint64 length\n===\nMSG: lab/Point\nfloat64 x"
    payloads = each_wire_form(Path("abcde", [Point(0.5), Point(1.5)], -7))
    due = {"name": "abcde", "points": [{"x": 0.5}, {"x": 1.5}], "length": -7}
    assert decoded(tmp_path / "run.mcap", ("lab/msg/Path", "ros2msg", text), payloads) == [due] * 4


def test_ros2idl_as_rosbags_reads_it(tmp_path):
    name = "lab/msg/Note"
    note = """module lab { module msg { struct Note {
        @default (value=1) uint8 level; sequence<geometry_msgs::msg::Point, 3> at; string<9> text;
    }; }; };"""
    point = """module geometry_msgs { module msg {
        struct Point { double x; double y; double z; };
    }; };"""
    store = get_typestore(Stores.ROS2_HUMBLE)
    store.register(get_types_from_idl(note))
    message = store.types[name](3, [store.types["geometry_msgs/msg/Point"](1, 2, 3)], "hi")
    files = {name: note, "geometry_msgs/msg/Point": point}
    text = "".join(f"{'=' * 80}\nIDL: {file}\n{body}\n" for file, body in files.items())
    payloads = [store.serialize_cdr(message, name, little_endian=order) for order in (True, False)]
    due = {"level": 3, "at": [{"x": 1, "y": 2, "z": 3}], "text": "hi"}
    assert decoded(tmp_path / "run.mcap", (name, "ros2idl", text), payloads) == [due] * 2
