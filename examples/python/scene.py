"""Logs a rover that circles with a lidar and a camera, to the file given as the argument."""

import sys

import numpy as np

import tailrace as tr

bearings = np.linspace(0, 2 * np.pi, 360)
wall = np.column_stack([5 * np.cos(bearings), 5 * np.sin(bearings), np.zeros(360)])
scan = wall.astype(np.float32)  # Which is read in place.
gradient = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (48, 1))

with tr.Recording("rover", labels={"robot": "r7"}) as rec:
    rec.save(sys.argv[1])
    rec.log("/body", tr.Boxes((0, 0, 0.2), (0.8, 0.5, 0.4), frame_id="base"), static=True)
    rec.log("/camera/calibration", tr.Pinhole(64, 48, fx=50, frame_id="base"), static=True)
    transforms = rec.channel("/tf", latch=True)

    for step, angle in enumerate(bearings[::6]):
        now = step * 100_000_000
        position = (np.cos(angle), np.sin(angle), 0)
        transforms.log(tr.Transform3D("map", "base", position), time_ns=now)
        rec.log("/lidar", tr.Points3D(scan, colors=(0, 200, 255), frame_id="map"), time_ns=now)
        rec.log("/camera/image", tr.Image(np.roll(gradient, step), frame_id="base"), time_ns=now)
