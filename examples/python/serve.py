"""Serves a recording to Foxglove, Lichtblick or `tailrace view`, and saves it too."""

import math
import sys
import time

import tailrace as tr

with tr.Recording("rover") as rec:
    rec.save(sys.argv[1])
    server = rec.serve(port=0)
    print("Connect to", server.url, flush=True)

    # A client gets these two whenever it connects.
    rec.log("/camera/calibration", {"fx": 525.0}, static=True)
    rec.channel("/mode", latch=True).log({"name": "auto"})

    seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 0.5
    for step in range(round(50 * seconds)):
        rec.log("/battery", {"volts": 24 + math.sin(step / 50)})
        time.sleep(0.02)
