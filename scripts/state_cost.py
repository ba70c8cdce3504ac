#!/usr/bin/env python3
"""Times `groundswell watch` on an archive with and without --state, and prints the throughput that state costs.

Options that this script does not know, such as --period 1h, go to `groundswell watch`.
"""

import argparse
import statistics
import subprocess
import tempfile
import time


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("archive")
    parser.add_argument("--binary", default="target/release/groundswell")
    parser.add_argument("--runs", type=int, default=3)
    arguments, options = parser.parse_known_args()
    watch = [arguments.binary, "watch", arguments.archive, *options]
    times: dict[str, list[float]] = {}
    for _ in range(arguments.runs):
        with tempfile.TemporaryDirectory() as folder:
            variants = {
                "no state": [],
                "--state --finish": ["--state", f"{folder}/finished", "--finish"],
                "--state": ["--state", f"{folder}/open"],
            }
            for name, state in variants.items():
                times.setdefault(name, []).append(seconds([*watch, *state]))
    base = statistics.median(times["no state"])
    for name, taken in times.items():
        median = statistics.median(taken)
        print(f"{name:18}{median:6.2f} s, {1 - base / median:4.0%} less throughput")


if __name__ == "__main__":
    main()
