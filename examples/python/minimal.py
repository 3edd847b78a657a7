"""Logs a battery's voltage to the file given as the argument."""

import sys

import tailrace as tr

with tr.Recording("rover") as rec:
    rec.save(sys.argv[1])
    rec.log("/battery/model", {"cells": 6}, static=True)
    for frame in range(100):
        rec.set_time("frame", sequence=frame)
        rec.log("/battery", {"volts": 25.2 - 0.01 * frame})
