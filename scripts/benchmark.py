#!/usr/bin/env python3
"""Times `groundswell detect` beside `gzip -6` and, given its binary, medialab/stories, in one run."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

GZIP_SAMPLE_BYTES = 50_000_000


def seconds(command: Sequence[object], output: Path, cores: set[int] | None = None) -> tuple[float, float]:
    """Wall seconds and peak gigabytes of a command, on all cores or on those given."""
    pin = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
    with output.open("wb") as file:
        began = time.perf_counter()
        child = subprocess.Popen([*pin, *map(str, command)], stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed with wait status {status}")
    return time.perf_counter() - began, usage.ru_maxrss / 1e6


def gzip_seconds(archive: Path, scratch: Path) -> float:
    """Measured on the start of the archive, and scaled to all of it."""
    sample = scratch / "sample"
    with archive.open("rb") as file:
        size = sample.write_bytes(file.read(GZIP_SAMPLE_BYTES))
    return seconds(["gzip", "-6", "-c", sample], scratch / "out")[0] * archive.stat().st_size / size


def peer_seconds(peer: Path, archive: Path, window: int, scratch: Path) -> float:
    """Its `vocab` and `nn` commands, without the conversion to the CSV that they need."""
    table, vocabulary = scratch / "peer.csv", scratch / "vocabulary.csv"
    with archive.open(encoding="utf-8") as rows, table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows([number, json.loads(row)["text"]] for number, row in enumerate(rows))
    counting, _ = seconds([peer, "vocab", table, "--ngrams", 1], vocabulary)
    threading = [peer, "nn", vocabulary, table, "-w", window, "--ngrams", 1, "--threshold", 0.65]
    return counting + seconds(threading, scratch / "out")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path, help="uncompressed JSON Lines with `time` and `text`")
    parser.add_argument("--binary", type=Path, default=Path("target/release/groundswell"))
    parser.add_argument("--methods", default="auto", help="comma-separated")
    parser.add_argument("--runs", type=int, default=3, help="of each method, whose median counts")
    parser.add_argument("--one-core", action="store_true", help="also time each method pinned to one core")
    parser.add_argument("--peer", type=Path, help="the `stories` binary")
    parser.add_argument("--peer-window", type=int, default=112_800, help="documents in half a day of the archive")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for archive in args.archives:
            others = {"gzip -6": gzip_seconds(archive, scratch)}
            if args.peer:
                others["stories"] = peer_seconds(args.peer, archive, args.peer_window, scratch)
            print(archive.name, *(f"{name} {taken:.1f} s" for name, taken in others.items()), sep=", ")
            for method in args.methods.split(","):
                detect = [args.binary, "detect", archive, "--method", method, "--format", "jsonl"]
                runs, pinned = [], []
                # In turns, since a run is quicker just after another has touched the same memory.
                for _ in range(args.runs):
                    runs.append(seconds(detect, scratch / "out"))
                    if args.one_core:
                        pinned.append(seconds(detect, scratch / "out", {min(os.sched_getaffinity(0))})[0])
                taken, gigabytes = statistics.median_low(runs)
                if pinned:
                    others["one core"] = statistics.median_low(pinned)
                ratios = (f"{other / taken:.2f}x {name}" for name, other in others.items())
                print(f"  {method}: {taken:.2f} s, {gigabytes:.2f} GB", *ratios, sep=", ", flush=True)


if __name__ == "__main__":
    main()
