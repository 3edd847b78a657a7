import sys

import tailrace as tr


def overwrite_on_request(make):
    """Serves /value. Each line of input is "clear", or the number to overwrite it up to."""
    with tr.Recording("overwrites") as rec:
        print(rec.serve(port=0).url, flush=True)
        logged = 0
        for line in sys.stdin:
            if line.strip() == "clear":
                rec.clear("/value", static=True)
                continue
            for number in range(logged + 1, int(line) + 1):
                rec.log("/value", make(number), static=True)
                rec.flush()
            logged = int(line)
