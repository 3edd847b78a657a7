"""A soak of a few seconds, and that its checks can fail."""

import os
import subprocess
import sys

import pytest

from command import ROOT
from soak.ledger import Ledger, SoakError, check_visit, disagreement
from soak.level import MIB, Gauge


def test_a_short_soak_ends_with_counts_that_agree(tmp_path):
    path = os.pathsep.join(map(str, [ROOT / "tools", *sys.path]))
    done = subprocess.run(
        [sys.executable, "-m", "soak", "--minutes", "0.08", "--seed", "1"],
        env={**os.environ, "PYTHONPATH": path, "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "soak passed" in done.stdout
    assert not list(tmp_path.iterdir())


def stretch(first, last, repeats=0):
    return {"run": 0, "first": first, "last": last, "count": last - first + 1 + repeats}


def test_a_gap_or_a_repeat_is_found():
    ledger = Ledger("query")
    ledger.add_stretches([stretch(0, 4)])
    ledger.add_stretches([stretch(3, 6), stretch(8, 9)])
    assert "'query': 7" in disagreement(0, 10, True, [ledger])
    with pytest.raises(SoakError, match="repeats"):
        ledger.add_stretches([stretch(0, 9, repeats=1)])
    for wrong in (6, 8):
        with pytest.raises(SoakError, match="7 was due"):
            ledger.add_next(0, wrong)
        with pytest.raises(SoakError, match="after 6"):
            check_visit("cat", [(0, 6), (1, 0), (0, wrong)])


def test_only_a_killed_logger_may_have_one_message_more_and_then_everywhere():
    one, other = Ledger("one"), Ledger("other")
    one.add_stretches([stretch(0, 5)])
    other.add_stretches([stretch(0, 4)])
    assert not disagreement(0, 5, True, [one])
    assert disagreement(0, 5, False, [one])
    assert disagreement(0, 5, True, [one, other])


def test_growth_after_the_first_quarter_is_found():
    gauge = Gauge("view", os.getpid())
    gauge.memory = [min(n, 25) * MIB for n in range(100)]
    gauge.descriptors = [10 + n % 5 for n in range(100)]
    assert gauge.complaints() == []
    gauge.memory = [50 * MIB + n * MIB // 8 for n in range(100)]
    gauge.descriptors = [10 + n // 10 for n in range(100)]
    assert len(gauge.complaints()) == 2
