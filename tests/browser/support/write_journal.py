"""Logs what the browser tests of the log and the GPS track look at.

python write_journal.py SCENE FILE   logs a scene up to each count on standard input, and echoes it
"""

import math
import sys

import tailrace as tr

SECOND = 1_000_000_000
START = 1_704_067_200 * SECOND
LEVELS = ["debug", "info", "warning", "error", "fatal"]
# Of latitude and of longitude, at the equator.
METRES_PER_DEGREE = (110_574.3, 111_319.5)

ODD_TEXTS = [
    "Traceback:\n  in drive()\n  in steer()",
    "x" * 5000 + " needle " + "y" * 5000 + " the end",
    '<img src="x" onerror="alert(1)"> a+b (c)',
    "\x1b[31mred\x1b[0m ÄRGER",
]


def lines(n):
    """Two topics in turn, whose levels go round."""
    name = "Motor" if n % 10 == 0 else "nav"
    return f"/log/{'ab'[n % 2]}", tr.TextLog(f"line {n}", LEVELS[n % 5], name=name)


def odd(n):
    return "/log", tr.TextLog(ODD_TEXTS[n], file="drive.py", line=12)


def fix_at(east, north):
    """In metres from where the equator crosses the antimeridian."""
    longitude = math.remainder(180 + east / METRES_PER_DEGREE[1], 360)
    covariance = [16, 0, 0, 0, 16, 0, 0, 0, 1]
    return tr.GpsFix(north / METRES_PER_DEGREE[0], longitude, 12.5, position_covariance=covariance)


def corner(n):
    """200 m east and then north, at 1 m a fix. The fixes from 40 to 59 are lost."""
    if 40 <= n < 60:
        return "/gps", tr.GpsFix(math.nan, math.nan)
    return "/gps", fix_at(min(n, 200) - 100, max(n - 200, 0))


def ripples(n):
    """North at 1 m a fix, swaying by 1 m to each side."""
    return "/gps", fix_at(math.sin(n * math.pi / 4), n)


def pair(n):
    return f"/gps/{'ab'[n % 2]}", fix_at(n, 50 * (n % 2))


if __name__ == "__main__":
    scene = {each.__name__: each for each in (lines, odd, corner, ripples, pair)}[sys.argv[1]]
    with tr.Recording("journal") as rec:
        rec.save(sys.argv[2])
        logged = 0
        for count in map(int, sys.stdin):
            for n in range(logged, count):
                rec.log(*scene(n), time_ns=START + n * SECOND)
            logged = count
            rec.flush()
            print(count, flush=True)
