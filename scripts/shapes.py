#!/usr/bin/env python3
"""Times every command on inputs of many shapes, and prints the seconds as a Markdown table.

The inputs are made by joining halves of the given articles, and of their sentences.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

ORIGIN = int(datetime(2020, 1, 1, tzinfo=UTC).timestamp())
MONTH, DECADE = 30 * 86_400, 3650 * 86_400
USUAL = 200_000
NAME = "Angela Merkel"
# Neighbours in an archive are on related subjects, which keeps a joined text on one.
NEIGHBOURS = 50
PATIENCE_SECONDS = 60

Row = tuple[int, str]

COMMANDS = {
    "detect": "detect {input}",
    "--format jsonl": "detect {input} --format jsonl",
    "--format csv": "detect {input} --format csv",
    "--assignments": "detect {input} --assignments {folder}/assignments.tsv",
    "--report": "detect {input} --report {folder}/report.html",
    "--method burst": "detect {input} --method burst",
    "--method keygraph": "detect {input} --method keygraph",
    "--preset paper": "detect {input} --preset paper",
    "--causal": "detect {input} --causal",
    "watch": "watch {input}",
    "watch --state": "watch {input} --state {folder}/state",
    "events": "events --state {folder}/state --format jsonl",
    "replay": "replay {input}",
    "read": "read {input}",
    "entities": "entities {input}",
    "topics": "topics {input}",
    "show": "show 1 {input}",
    "explain": "explain police {input}",
    "evaluate": "evaluate {input} --reference {reference}",
    "tune --trials 8": "tune {input} --reference {reference} --trials 8",
}


def joined(texts: list[str], count: int, span: int) -> Iterator[Row]:
    """`count` texts, evenly over `span` seconds."""
    rng = random.Random(1)
    for number in range(count):
        at = number % len(texts)
        first, second = texts[at], texts[at - 1 - rng.randrange(NEIGHBOURS)]
        text = first[: first.find(" ", len(first) // 2)] + second[second.find(" ", len(second) // 2) :]
        yield ORIGIN + number * span // count, text


def shapes(articles: list[str]) -> dict[str, Callable[[], Iterable[Row]]]:
    sentences = [it for article in articles for it in re.split(r"(?<=[.!?])\s+", article) if 60 <= len(it) <= 280]

    def usual() -> list[Row]:
        return list(joined(sentences, USUAL, MONTH))

    return {
        "100 short": lambda: joined(sentences, 100, MONTH),
        "100 long": lambda: joined(articles, 100, MONTH),
        "sorted": usual,
        "reversed": lambda: reversed(usual()),
        "shuffled": lambda: random.Random(1).sample(usual(), USUAL),
        "ten years": lambda: joined(sentences, USUAL, DECADE),
        "one second": lambda: joined(sentences, USUAL, 0),
        "one name": lambda: ((when, f"{NAME}: {text}") for when, text in usual()),
        "copies": lambda: ((when, text if at % 10 == 0 else sentences[at % 7]) for at, (when, text) in enumerate(usual())),
        "20,000 long": lambda: joined(articles, USUAL // 10, MONTH),
        "2,000,000 short": lambda: joined(sentences, USUAL * 10, MONTH),
    }  # fmt: skip


def write(rows: Iterable[Row], path: Path) -> None:
    rng = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        for number, (when, text) in enumerate(rows):
            stamp, source = datetime.fromtimestamp(when, UTC).isoformat(), f"s{rng.randrange(50_000)}"
            print(json.dumps({"id": str(number), "time": stamp, "source": source, "text": text}), file=file)


def cell(command: list[str]) -> str:
    began = time.perf_counter()
    try:
        run = subprocess.run(
            command, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"> {PATIENCE_SECONDS}"
    taken = time.perf_counter() - began
    return "refused" if run.returncode else f"{taken:.{2 if taken < 1 else 1}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", nargs="+", help="archives of long texts")
    parser.add_argument("--binary", default="target/release/groundswell")
    parser.add_argument("--shapes", default="", help="only those whose names match this pattern")
    parser.add_argument("--commands", default="", help="likewise")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next run")
    args = parser.parse_args()
    read = subprocess.run([args.binary, "read", *args.articles], capture_output=True, check=True).stdout
    articles = [text for line in read.splitlines() if len(text := json.loads(line)["text"]) >= 1000]
    with tempfile.TemporaryDirectory() as scratch:
        inputs, folder, reference = args.keep or Path(scratch), Path(scratch, "out"), Path(scratch, "reference.jsonl")
        entries = ({"date": f"2020-01-{day:02}", "text": "Police arrest protesters"} for day in range(1, 31))
        reference.write_text("\n".join(map(json.dumps, entries)))
        table: dict[str, list[str]] = {"": [], **{name: [] for name in COMMANDS if re.search(args.commands, name)}}
        for shape, rows in shapes(articles).items():
            if not re.search(args.shapes, shape):
                continue
            path = inputs / f"{shape.replace(' ', '-')}.jsonl"
            if not path.exists():
                write(rows(), path)
            folder.mkdir()
            for name, cells in table.items():
                words = COMMANDS.get(name, "").split()
                command = [word.format(input=path, folder=folder, reference=reference) for word in words]
                cells.append(cell([args.binary, *command]) if name else shape)
            shutil.rmtree(folder)
    for name, cells in table.items():
        print("|", " | ".join([name and f"`{name}`", *cells]), "|")
        if not name:
            print("|---" + "|---:" * len(cells) + "|")


if __name__ == "__main__":
    main()
