"""Prints the benchmarks' tables and verdicts."""

from collections.abc import Sequence

Targets = dict[str, bool]


def print_table(title: str, headings: Sequence[str], rows: dict[str, Sequence[float]]) -> None:
    print(f"\n{title}\n")
    print(" " * 30 + "".join(f"{heading:>11}" for heading in headings))
    for name, values in rows.items():
        cells = (f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values)
        print(f"{name:<30}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def print_targets(targets: Targets) -> None:
    print()
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':<8}{target}")
