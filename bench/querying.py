"""The imu workloads: one question of a million IMU messages, as a whole process."""

import math
import os
from pathlib import Path

import peer_programs
from contest import GROWTH, Commands, Contest, hold_contest, warm
from places import BIN, TAILRACE, generated, script
from report import Targets

SQL = 'SELECT avg(linear_acceleration.x) FROM "/imu"'
MAX_MEGABYTES = 200

OURS = "tailrace query"
LONG = "  ten times the size"
ONE_CORE = "floor: zstd, one core"


def floor(path: Path, threads: int | None = None) -> list[str]:
    return [str(BIN / "zstd_floor"), str(threads or os.cpu_count()), str(path)]


def ask(title: str, path: Path, peers: Commands, rounds: int) -> tuple[Contest, Targets]:
    """The targets are those that all encodings share."""
    repeat = [peer_programs.rust("repeat_mcap"), str(path), str(GROWTH)]
    long_path = generated(f"{path.stem}-x{GROWTH}.mcap", repeat)
    warm(path, long_path)
    query = [TAILRACE, "query", "--format", "csv"]
    commands = {
        OURS: [*query, str(path), SQL],
        "  start-up: SELECT 1": [*query, str(path), "SELECT 1"],
        "  of which loading: --version": [TAILRACE, "--version"],
        LONG: [*query, str(long_path), SQL],
        ONE_CORE: floor(path, 1),
        "floor: zstd, all cores": floor(path),
        **peers,
    }
    contest = hold_contest(f"{title}: {path.stat().st_size / 1e6:.0f} MB", commands, rounds)
    answers = [float(output.split()[-1]) for output in contest.outputs([OURS, LONG, *peers])]
    agree = all(math.isclose(answer, answers[0], rel_tol=1e-9) for answer in answers)
    return contest, {
        f"{title}: the answers agree": agree,
        f"{title}: under {MAX_MEGABYTES} MB": contest.megabytes(OURS) < MAX_MEGABYTES,
        **contest.scales(title, OURS, LONG),
    }


def imu(rounds: int, scale: float) -> Targets:
    messages = round(1_000_000 * scale)
    path = generated(f"imu-{messages}.mcap", script("imu.py", "generate", messages))

    def peer(name: str) -> list[str]:
        return peer_programs.python("peers/average_imu.py", name, str(path))

    rerun = {"Rerun, chunks": peer("rerun-chunks"), "Rerun, dataframe": peer("rerun-dataframe")}
    sql = {"roboto-mcap-codec and DuckDB": peer("roboto")}
    rosbags = {"rosbags": script("imu.py", "average", path)}
    contest, targets = ask("imu", path, rerun | sql | rosbags, rounds)
    return {
        **targets,
        **contest.at_least("imu: 10 times as fast as Rerun", OURS, rerun, 10),
        **contest.at_least("imu: 40 times as fast as rosbags", OURS, rosbags, 40),
        **contest.at_least("imu: 3 times as fast as any other SQL tool", OURS, sql, 3),
        **contest.at_most("imu: within 1.5 times one core's zstd", OURS, ONE_CORE, 1.5),
    }


def encoded(encoding: str, rounds: int, scale: float) -> Targets:
    messages = round(1_000_000 * scale)
    generate = script("imu_encodings.py", "generate", encoding, messages)
    path = generated(f"imu-{encoding}-{messages}.mcap", generate)
    peers = {"mcap for Python": script("imu_encodings.py", "average", encoding, path)}
    title = f"imu as {encoding}"
    contest, targets = ask(title, path, peers, rounds)
    return targets | contest.at_least(f"{title}: 20 times as fast as Python", OURS, peers, 20)


def imu_protobuf(rounds: int, scale: float) -> Targets:
    return encoded("protobuf", rounds, scale)


def imu_json(rounds: int, scale: float) -> Targets:
    return encoded("json", rounds, scale)
