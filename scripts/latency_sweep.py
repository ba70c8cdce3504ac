#!/usr/bin/env python3
"""Replays an archive at rising rates, prints the latencies as a table, and plots them against the rate.

Options that this script does not know, such as --period 1h, go to `groundswell replay`. The plot needs matplotlib.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

PERCENTILES = ("p50", "p90", "p99")


def replay(binary: str, archive: str, rate: int, options: list[str]) -> Any:
    """The measurements of one replay, which follow its changes."""
    command = [binary, "replay", archive, "--rate", str(rate), "--format", "json", *options]
    # Through a pipe, the time that this script takes to read would count as latency.
    with tempfile.TemporaryFile() as output:
        subprocess.run(command, stdout=output, check=True)
        output.seek(0)
        return json.loads(output.readlines()[-1])


def plot(results: dict[int, Any], path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name in PERCENTILES:
        axes.plot(list(results), [result["latency_ms"][name] for result in results.values()], marker="o", label=name)
    axes.set(xlabel="documents a second", ylabel="latency of a period, ms", yscale="log")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("archive")
    parser.add_argument("--binary", default="target/release/groundswell")
    parser.add_argument("--rates", type=int, nargs="+", default=[10_000, 20_000, 30_000, 40_000, 60_000, 80_000])
    parser.add_argument("--plot", type=Path, default=Path("latency.svg"))
    arguments, options = parser.parse_known_args()
    results = {rate: replay(arguments.binary, arguments.archive, rate, options) for rate in sorted(arguments.rates)}
    print("| Rate | Achieved | " + " | ".join(f"{name}, ms" for name in PERCENTILES) + " |")
    print("|---:" * (2 + len(PERCENTILES)) + "|")
    for rate, result in results.items():
        cells = [rate, result["documents_per_second"], *(result["latency_ms"][name] for name in PERCENTILES)]
        print("| " + " | ".join(f"{cell:,.0f}" for cell in cells) + " |")
    plot(results, arguments.plot)


if __name__ == "__main__":
    main()
