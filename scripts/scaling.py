#!/usr/bin/env python3
"""Measures what limits `groundswell detect` on more cores and machines than there are here, and projects its time.

Linux only, and on a quiet machine: it reads the threads' times and the loopback's traffic from /proc.
"""

import argparse
import contextlib
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CORES, MACHINES = 32, 8
# Assumed: a wave is a millisecond or two of work, too little to keep more cores than this busy.
CORES_A_WAVE = 4
LINK_BYTES_A_SECOND = 10e9 / 8
NANOSECONDS = 1e9


def timings(detect: list[str]) -> tuple[int, dict[str, float]]:
    """The documents of a run on one worker, and the seconds of its phases and stages."""
    run = subprocess.run([*detect, "--workers", "1", "--timings"], capture_output=True, text=True, check=True)
    documents = re.findall(r"read ([\d,]+) documents", run.stderr)[0].replace(",", "")
    rows = re.findall(r"^(\w+) +([\d.]+)$", run.stderr, re.MULTILINE)
    return int(documents), {name: float(seconds) for name, seconds in rows}


def thread_seconds(detect: list[str]) -> tuple[list[float], float]:
    """The processor time of each of many workers, and that of all threads."""
    command = [*detect, "--workers", str(CORES)]
    threads: dict[str, tuple[str, float]] = {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with contextlib.suppress(OSError):
                for task in Path(f"/proc/{child.pid}/task").iterdir():
                    spent = int((task / "schedstat").read_text().split()[0]) / NANOSECONDS
                    threads[task.name] = (task / "comm").read_text(), spent
            time.sleep(0.1)
    workers = sorted((int(name.split("-")[1]), spent) for name, spent in threads.values() if "timely:work" in name)
    return [spent for _, spent in workers], sum(spent for _, spent in threads.values())


def loopback_bytes() -> int:
    return int(Path("/sys/class/net/lo/statistics/rx_bytes").read_text())


def bytes_between_two_processes(detect: list[str]) -> int:
    with tempfile.NamedTemporaryFile("w") as hosts:
        with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
            print(*(f"127.0.0.1:{it.getsockname()[1]}" for it in (first, second)), sep="\n", file=hosts, flush=True)
        command, before = [*detect, "--workers", "1", "--hosts", hosts.name, "--process"], loopback_bytes()
        with subprocess.Popen([*command, "1"], stderr=subprocess.DEVNULL):
            subprocess.run([*command, "0"], capture_output=True, check=True)
    return loopback_bytes() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+")
    parser.add_argument("--binary", default="target/release/groundswell")
    args = parser.parse_args()
    for archive in args.archives:
        detect = [args.binary, "detect", archive]
        documents, seconds = timings(detect)
        (first, *others), work = thread_seconds(detect)
        exchanged = bytes_between_two_processes(detect)
        fixed = seconds["sample"] + seconds["writing"]
        whole = fixed + seconds["parsing"] + seconds["graph"]
        sequential = seconds["events"] + seconds["output"]
        skew = max(others) * len(others) / sum(others)
        # The first worker waits while its crew finds the events.
        events = first + sequential + seconds["waves"] / CORES_A_WAVE
        graph = max(events, max(others) + (work - first - sum(others)) / CORES)
        # Half of the documents cross between two processes, and all but the first machine's between more.
        link = 2 * exchanged * (1 - 1 / MACHINES) / LINK_BYTES_A_SECOND
        print(archive)
        print(f"  one worker: {whole:.1f} s, of which {sequential / whole:.1%} sequential")
        print(f"  waves: {seconds['waves'] / whole:.1%} of it")
        print(f"  {CORES} workers: {work / whole:.1f}x the work; the first {first:.1f} s; skew of the rest {skew:.2f}")
        print(f"  two processes: {exchanged / documents:,.0f} bytes a document")
        phases = fixed + seconds["parsing"] / CORES
        for name, taken in ((f"{CORES} cores", phases + graph), (f"{MACHINES} machines", phases + max(graph, link))):
            print(f"  projected for {name}: {documents / taken:,.0f} documents a second, {whole / taken:.1f}x")


if __name__ == "__main__":
    main()
