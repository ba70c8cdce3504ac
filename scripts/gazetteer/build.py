#!/usr/bin/env python3
"""Writes names.tsv and words.tsv, which `train_entities pack` turns into the embedded lists."""

import argparse
from collections.abc import Iterable
from dataclasses import astuple
from pathlib import Path

from organizations import companies, organizations, wordnet_names
from places import places
from vectors import word_vectors
from words import word_rows


def write(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            print(*("|".join(cell) if isinstance(cell, list) else cell for cell in row), sep="\t", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wikipedia", type=Path, help="JSON Lines with the text of Wikipedia articles in `text`")
    parser.add_argument("folder", type=Path, help="where to write")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    vectors = word_vectors()
    write(args.folder / "words.tsv", word_rows(args.wikipedia, vectors))
    write(args.folder / "names.tsv", map(astuple, organizations() + places(vectors) + companies() + wordnet_names()))


if __name__ == "__main__":
    main()
