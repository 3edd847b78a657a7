"""The imu workload: one question of a ROS 2 bag, as a whole process."""

import math
from statistics import median

from measure import Measurement, measure
from places import TAILRACE, generated, script
from report import Targets, print_table

SQL = 'SELECT avg(linear_acceleration.x) FROM "/imu"'
MIN_SPEEDUP = 20
MAX_MEGABYTES = 200


def imu(rounds: int, scale: float) -> Targets:
    messages = round(1_000_000 * scale)
    path = generated(f"imu-{messages}.mcap", script("imu.py", "generate", messages))
    query = [TAILRACE, "query", "--format", "csv", str(path)]
    commands = {
        "tailrace query": [*query, SQL],
        "rosbags": script("imu.py", "average", path),
        "tailrace, SELECT 1": [*query, "SELECT 1"],
    }
    measure([*query, SQL])  # Warms the page cache for everyone.
    runs: dict[str, list[Measurement]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure(command))

    times = {name: [run.seconds for run in each] for name, each in runs.items()}
    megabytes = {name: max(run.peak_bytes for run in each) / 1e6 for name, each in runs.items()}
    slowdown = {name: median(times[name]) / median(times["tailrace query"]) for name in runs}
    print_table(
        f"imu: {messages:,} messages, {path.stat().st_size / 1e6:.0f} MB",
        ("median s", "least s", "most s", "CPU s", "peak MB", "x ours"),
        {
            name: (
                median(times[name]),
                min(times[name]),
                max(times[name]),
                median(run.cpu_seconds for run in each),
                megabytes[name],
                slowdown[name],
            )
            for name, each in runs.items()
        },
    )
    answers = [float(run.output.split()[-1]) for run in runs["tailrace query"] + runs["rosbags"]]
    return {
        "imu: the answers agree": all(math.isclose(a, answers[0], rel_tol=1e-9) for a in answers),
        f"imu: at least {MIN_SPEEDUP} times as fast as rosbags": slowdown["rosbags"] >= MIN_SPEEDUP,
        f"imu: under {MAX_MEGABYTES} MB": megabytes["tailrace query"] < MAX_MEGABYTES,
    }
