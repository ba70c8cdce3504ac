#!/usr/bin/env python3
"""Moves each of the engine's constants by 10% either way, and prints how far B-cubed F1 moves."""

import argparse
import csv
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path


def column(path: Path, name: str) -> dict[str, str]:
    with path.open(encoding="utf-8", newline="") as file:
        return {row["id"]: row[name] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}


def b_cubed_f1(labels: dict[str, str], groups: dict[str, str]) -> float:
    """Over the labelled documents. One that is in no group is a group of its own."""
    groups = {document: f"alone {document}" for document in labels} | groups
    cells = Counter((label, groups[document]) for document, label in labels.items())
    in_label, in_group = Counter(labels.values()), Counter(groups.values())
    precision = sum(count * count / in_group[group] for (_, group), count in cells.items()) / len(labels)
    recall = sum(count * count / in_label[label] for (label, _), count in cells.items()) / len(labels)
    return 2 * precision * recall / (precision + recall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="FOLDER:LEVEL, with docs.jsonl.zst and labels.tsv; event or story")
    parser.add_argument("--binary", default="target/release/groundswell")
    args = parser.parse_args()
    listing = subprocess.run([args.binary, "detect", "--set", "?"], capture_output=True, text=True, check=False).stderr
    constants = {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)", listing)}
    # Rank, and the constants of another method, cannot move a document between events.
    constants = {name: value for name, value in constants.items() if not name.startswith(("rank_", "key_"))}
    with tempfile.TemporaryDirectory() as scratch:
        assignments = Path(scratch) / "assignments.tsv"

        def f1(corpus: str, *options: str) -> float:
            folder, level = corpus.rsplit(":", 1)
            detect = [args.binary, "detect", f"{folder}/docs.jsonl.zst", "--assignments", str(assignments), *options]
            subprocess.run(detect, capture_output=True, check=True)
            return b_cubed_f1(column(Path(folder) / "labels.tsv", "label"), column(assignments, level))

        for corpus in args.corpora:
            usual = f1(corpus)
            moves = [
                (f1(corpus, "--set", f"{name}={value * factor}") - usual, f"{name} x {factor}")
                for name, value in constants.items()
                for factor in (0.9, 1.1)
            ]
            largest = sorted(moves, key=lambda move: -abs(move[0]))[:3]
            print(f"{corpus} F1 {usual:.3f};", ", ".join(f"{what} {move:+.3f}" for move, what in largest), flush=True)


if __name__ == "__main__":
    main()
