"""Logs the next number for each line of its input."""

import sys

import tailrace as tr

with tr.Recording("rover") as rec:
    rec.save(sys.argv[1])
    rec.serve(0)
    for n, _ in enumerate(sys.stdin):
        rec.log("/n", {"n": n})
