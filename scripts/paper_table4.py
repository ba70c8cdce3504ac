#!/usr/bin/env python3
"""Repeats Table 4 of Vavliakis et al. (2013) on an archive, and compares each parameter's effect with theirs."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence

AXES = {
    "detection-avg": (2, 5),
    "destruction-avg": (0.3, 1),
    "up-limit": (1.1, 1.9),
    "low-limit": (0.5, 0.9),
    "hv": (1, 48),
}
ABSOLUTE = ("detection-avg", "destruction-avg")
# The published table, in which the last parameter changes fastest.
PAPER = {
    "events": "3459 2855 3918 3426 2305 1613 2808 2216 4593 4565 4651 4675 3332 3060 3480 3363 "
    "457 353 672 476 267 156 430 264 709 594 915 710 405 320 553 408",
    "found": "153 131 166 157 103 63 113 96 170 167 178 178 128 106 131 123 "
    "71 58 100 77 37 26 58 39 82 73 106 87 49 38 67 48",
    "mean_hours": "32.6 72.4 25.7 64.7 48.3 62.5 33.9 64.7 28.3 51.9 24.0 48.5 37.2 41.9 29.9 43.2 "
    "49.6 107.7 31.9 81.1 72.7 97.7 47.4 81.0 44.4 93.6 30.8 77.1 60.7 84.4 44.6 78.5",
}
# A smaller change than this factor counts as none.
FLAT = 1.02


def timed(command: list[str]) -> tuple[bytes, dict[str, float]]:
    began, used = time.perf_counter(), sum(os.times()[2:4])
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return output, {"Elapsed": time.perf_counter() - began, "CPU": sum(os.times()[2:4]) - used}


def effect(column: Sequence[float], axis: int) -> float:
    """The factor by which a measure changes when one parameter goes from low to high, over all 16 pairs."""
    bit = 1 << (len(AXES) - 1 - axis)
    ratios = [column[row | bit] / column[row] for row in range(len(column)) if not row & bit and column[row]]
    return statistics.median(ratios) if ratios else float("nan")


def direction(factor: float) -> int:
    return (factor > FLAT) - (factor < 1 / FLAT)


def print_table(rows: list[list[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("|", " | ".join(row), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groundswell", help="the binary")
    parser.add_argument("documents")
    parser.add_argument("reference", help="a list of what happened, as for `groundswell evaluate`")
    parser.add_argument("--scale", type=float, default=10, help="multiplies the two absolute thresholds")
    args = parser.parse_args()
    axes = {name: [value * (args.scale if name in ABSOLUTE else 1) for value in AXES[name]] for name in AXES}
    common = [args.documents, "--preset=paper", "--period=1h"]
    # The sweep starts from the paper's setting 30, which is also what one `detect` is timed with.
    common += [f"--{name}={axes[name][1]}" for name in ABSOLUTE]
    grid = [f"--grid={name}={low},{high}" for name, (low, high) in axes.items()]
    _, once = timed([args.groundswell, "detect", *common])
    output, sweep = timed([args.groundswell, "tune", *common, *grid, "--reference", args.reference, "--format=json"])
    trials = json.loads(output)["trials"]
    ours = {measure: [float(trial[measure]) for trial in trials] for measure in PAPER}
    theirs = {measure: [float(value) for value in column.split()] for measure, column in PAPER.items()}

    titles = [f"{measure.replace('_', ' ')} (paper)" for measure in PAPER]
    rows = [["#", *AXES, *titles]]
    for row, values in enumerate(itertools.product(*axes.values())):
        results = [f"{round(ours[measure][row], 1):g} ({theirs[measure][row]:g})" for measure in PAPER]
        rows.append([str(row + 1), *(f"{value:g}" for value in values), *results])
    print_table(rows)

    rows = [["raising", *titles]]
    for axis, name in enumerate(AXES):
        pairs = [(effect(ours[measure], axis), effect(theirs[measure], axis)) for measure in PAPER]
        verdicts = [f"x{a:.2f} (x{b:.2f}) {'agrees' if direction(a) == direction(b) else 'differs'}" for a, b in pairs]
        rows.append([name, *verdicts])
    print_table(rows)
    for clock, seconds in once.items():
        print(f"{clock}: one detect {seconds:.1f} s, the sweep {sweep[clock]:.1f} s, x{sweep[clock] / seconds:.1f}")


if __name__ == "__main__":
    main()
