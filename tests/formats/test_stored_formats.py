"""Files that a release wrote, which every later one must open whole. Never write them again."""

import gzip
import shutil
from pathlib import Path

import pytest

from command import get, info, row, run, succeed
from lakes import column, export

PROFILE_1 = Path(__file__).parent / "profile-1"


@pytest.mark.parametrize(
    ("names", "frames"),
    [
        (["run"], range(110, 130)),
        (["clip.mcap"], range(115, 127)),
        (["clip.mcap", "run"], range(110, 130)),
    ],
    ids=["rotated files", "a clip of them", "both"],
)
def test_profile_1(tmp_path, names, frames):
    source = PROFILE_1 / names[0]
    if len(names) > 1:
        source = tmp_path / "merged.mcap"
        succeed("merge", *(PROFILE_1 / name for name in names), "-o", source)
    speeds = 'SELECT list(frame ORDER BY log_time), sum(value), min(robot) FROM "/speed"'
    assert row(source, speeds) == [list(frames), sum(frame - 100 for frame in frames) / 2, "r7"]
    assert get(source, "/calibration") == {"fx": 525, "fy": 526}
    assert row(source, 'SELECT list(name), max(epoch_ns(log_time)) FROM "/mode"') == [["auto"], 0]
    assert get(source, "/door") is None
    if "run" in names:
        assert get(source, "/door", "--timeline", "frame", "--at", 124) == {"open": True}
    assert "map.txt" in str(info(source))


def test_journal_1(tmp_path):
    """The rotated files have the frames up to 22. The rest is only in the journal."""
    folder = shutil.copytree(Path(__file__).parent / "journal-1", tmp_path / "run")
    (packed,) = folder.glob("*.gz")
    packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    packed.unlink()
    whole = tmp_path / "whole.mcap"
    assert run("merge", folder, "-o", whole).status == 0
    speeds = 'SELECT list(frame ORDER BY log_time), sum(value), min(robot) FROM "/speed"'
    assert row(whole, speeds) == [list(range(30)), sum(range(30)) / 2, "r7"]
    assert get(whole, "/calibration") == {"fx": 525, "fy": 526}
    assert (get(whole, "/door", "--at", 35), get(whole, "/door")) == ({"open": True}, None)
    assert row(whole, "SELECT _raw = repeat('ab', 1500)::BLOB FROM \"/large\"") == [True]
    assert "/secret" not in str(info(whole))


def test_export_1(tmp_path):
    """It has two topics of the clip, and the first two lines of the log."""
    lake = shutil.copytree(Path(__file__).parent / "export-1", tmp_path / "lake")
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/n.csv").write_text("time_ns,n\n1,10\n2,20\n3,30\n")
    export(lake, PROFILE_1 / "run", tmp_path / "logs/n.csv")
    assert column(lake, "/speed", "frame") == list(range(110, 130))
    assert column(lake) == [10, 20, 30]
    definitions = (lake / "trino-tables.sql").read_text()
    assert "'s3://fleet/lake/topic=%2Fspeed'" in definitions
    assert "DROP" not in definitions
