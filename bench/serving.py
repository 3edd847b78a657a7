"""The serve workload: small messages to live clients, beside the Foxglove SDK's server.

A server takes how many milliseconds to run, and how many 100-byte messages to log in each. It
prints its port, starts on a line of input, and at a slow pace prints a log call's p50 and p99.
"""

import subprocess
import time
from dataclasses import dataclass
from statistics import median

import peer_programs
from places import BIN
from report import Targets, print_table

OURS = "Tailrace"
MESSAGES_A_MILLISECOND = (250, 500, 1000, 2000, 4000)
CONTROL_LOOP_MESSAGES = 20
MIN_RATE_RATIO = 2
MAX_LATENCY_RATIO = 1.5


@dataclass(frozen=True)
class Run:
    delivered: int
    seconds: float
    nanos: list[int]


def run(server: list[str], milliseconds: int, per_tick: int, reading: int, stalled: int) -> Run:
    arguments = [*server, str(milliseconds), str(per_tick)]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as logger:
        assert logger.stdout is not None
        port = logger.stdout.readline().decode().strip()
        counting = [str(BIN / "count_messages"), port, str(reading), str(stalled)]
        with subprocess.Popen(counting, stdout=subprocess.PIPE) as clients:
            assert clients.stdout is not None
            clients.stdout.readline()
            time.sleep(0.2)  # The protocol does not confirm a subscription.
            nanos = logger.communicate(b"\n")[0].split()
            delivered, seconds = clients.stdout.read().split()
    return Run(int(delivered), float(seconds), list(map(int, nanos)))


def serve(rounds: int, scale: float) -> Targets:
    foxglove = peer_programs.rust("serve_foxglove")
    servers = {
        OURS: [str(BIN / "serve_tailrace")],
        "foxglove, queue of 1,024": [foxglove, "1024"],
        "foxglove, queue of 131,072": [foxglove, "131072"],
    }
    milliseconds = max(round(2000 * scale), 200)

    rates: dict[str, list[float]] = {name: [] for name in servers}
    for per_tick in MESSAGES_A_MILLISECOND:
        turns = [
            {name: run(server, milliseconds, per_tick, 1, 0) for name, server in servers.items()}
            for _ in range(rounds)
        ]
        for name in servers:
            rates[name].append(median(t[name].delivered / t[name].seconds / 1000 for t in turns))
    offered = [f"{per_tick:,}" for per_tick in MESSAGES_A_MILLISECOND]
    print_table("serve: thousands delivered a second, by thousands offered", offered, dict(rates))

    # Long enough for the stalled client's queue to fill.
    milliseconds *= 4
    crowds = ((1, 0), (31, 1))
    paced = [
        {
            (name, crowd): run(servers[name], milliseconds, CONTROL_LOOP_MESSAGES, *crowd)
            for name in list(servers)[:2]
            for crowd in crowds
        }
        for _ in range(rounds)
    ]
    logged = milliseconds * CONTROL_LOOP_MESSAGES
    latencies = {
        f"{name.split(',')[0]}, {sum(crowd)} connected": [
            *(median(turn[name, crowd].nanos[i] for turn in paced) for i in (0, 1)),
            median(100 * turn[name, crowd].delivered / logged for turn in paced),
        ]
        for name, crowd in paced[0]
    }
    title = f"serve: a log call's nanoseconds, at {CONTROL_LOOP_MESSAGES},000 messages a second"
    print_table(title, ("p50", "p99", "% got"), dict(latencies))

    faster = max(rates.pop(OURS)) / max(map(max, rates.values()))
    crowded, alone = latencies[f"{OURS}, 32 connected"], latencies[f"{OURS}, 1 connected"]
    slower = crowded[1] / alone[1]
    return {
        f"serve: {faster:.1f}x Foxglove's best rate, of {MIN_RATE_RATIO}x": faster
        >= MIN_RATE_RATIO,
        f"serve: p99 with 32 clients {slower:.2f}x that with one, of {MAX_LATENCY_RATIO}x": (
            slower <= MAX_LATENCY_RATIO
        ),
        "serve: the 31 that read get 99% of the messages": crowded[2] >= 99,
    }
