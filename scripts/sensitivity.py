#!/usr/bin/env python3
"""Moves each of the engine's constants by 10% either way, and prints how far B-cubed F1 moves."""

import argparse
import json
import re
import subprocess


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help="FOLDER:LEVEL, with docs.jsonl.zst and labels.tsv; event or story")
    parser.add_argument("--binary", default="target/release/groundswell")
    args = parser.parse_args()
    listing = subprocess.run([args.binary, "detect", "--set", "?"], capture_output=True, text=True, check=False).stderr
    constants = {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)", listing)}
    # Rank, and the constants of another method, cannot move a document between events.
    constants = {name: value for name, value in constants.items() if not name.startswith(("rank_", "key_"))}

    def f1(corpus: str, *options: str) -> float:
        folder, level = corpus.rsplit(":", 1)
        evaluate = [args.binary, "evaluate", f"{folder}/docs.jsonl.zst", "--labels", f"{folder}/labels.tsv", *options]
        scores = subprocess.run([*evaluate, "--format", "json"], capture_output=True, check=True).stdout
        return float(json.loads(scores)[level]["b_cubed"]["f1"])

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
