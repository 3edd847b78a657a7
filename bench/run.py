"""Measures Tailrace beside its peers, as whole processes taking turns, and checks the targets."""

import argparse
import os
import sys

from disturbance import call, idle
from drawing import frame, plot
from ingesting import ingest
from journaling import journal
from latency import follow
from long_run import day
from memory import live, scrub
from ordered import ordered
from querying import imu, imu_json, imu_protobuf
from refreshing import metrics
from report import Targets, print_targets
from seeking import seek
from serving import serve
from store import latest, rows
from writing import large, scalar, small

WORKLOADS = {
    workload.__name__: workload
    for workload in (
        small,
        scalar,
        large,
        call,
        idle,
        journal,
        day,
        imu,
        imu_protobuf,
        imu_json,
        ordered,
        seek,
        latest,
        rows,
        live,
        scrub,
        follow,
        ingest,
        serve,
        metrics,
        plot,
        frame,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(WORKLOADS)}; by default all")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each contender")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of messages")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"no workload is named {min(unknown)}")
    if options.rounds < 1 or options.scale < 0.001:
        parser.error("--rounds must be at least 1, and --scale at least 0.001")

    os.environ["CI"] = "1"  # Rerun then sends no analytics.
    print(f"{options.rounds} rounds on {os.cpu_count()} cores")
    targets: Targets = {}
    for name in options.workloads or WORKLOADS:
        targets |= WORKLOADS[name](options.rounds, options.scale)
    print_targets(targets)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
