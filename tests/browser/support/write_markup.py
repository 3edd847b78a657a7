"""Logs a recording that has markup in every name and text.

python write_markup.py FILE MARKUP
"""

import sys

import numpy as np

import tailrace as tr

if __name__ == "__main__":
    path, markup = sys.argv[1:]
    with tr.Recording(f"recording{markup}", labels={f"key{markup}": f"label{markup}"}) as rec:
        rec.save(path)
        rec.log("/tf", tr.Transform3D("map", f"frame{markup}", (1, 0, 0)), static=True)
        for n in range(3):
            rec.set_time(f"timeline{markup}", sequence=n)
            for topic, message in {
                "values": {f"field{markup}": n, "state": f"state{markup}"},
                "log": tr.TextLog(f"line{markup}", name=f"name{markup}"),
                "image": tr.Image(np.zeros((2, 2), np.uint8)),
                "tensor": tr.Tensor(np.zeros((2, 2, 2)), [f"{axis}{markup}" for axis in "abc"]),
                "gps": tr.GpsFix(1, n * 1e-4),
            }.items():
                rec.log(f"/{topic}{markup}", message, time_ns=n * 10**9)
