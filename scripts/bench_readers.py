#!/usr/bin/env python3
"""Writes one corpus in every container, and times a command on each.

Needs pyarrow and xlsxwriter. Also checks that each table gives the same output as JSON Lines.
"""

import argparse
import csv
import gzip
import hashlib
import itertools
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow  # type: ignore[import-untyped, import-not-found, unused-ignore]
import pyarrow.parquet  # type: ignore[import-untyped, import-not-found, unused-ignore]
import xlsxwriter  # type: ignore[import-untyped, import-not-found, unused-ignore]

Rows = list[dict[str, str]]
COLUMNS = ["id", "time", "source", "text"]


def json_lines(rows: Rows) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def write_delimited(path: Path, rows: Rows, delimiter: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def write_parquet(path: Path, rows: Rows) -> None:
    typed = [{**row, "time": datetime.fromisoformat(row["time"])} for row in rows]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(typed), path)


def write_workbook(path: Path, rows: Rows) -> None:
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(path, options | {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, COLUMNS)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, [row["id"], datetime.fromisoformat(row["time"]), row["source"], row["text"]])


def feed(rows: Rows) -> bytes:
    item = "<item><guid>{}</guid><pubDate>{}</pubDate><source>{}</source><description>{}</description></item>\n"
    items = "".join(item.format(*(escape(row[column]) for column in COLUMNS)) for row in rows)
    return f"<rss><channel>\n{items}</channel></rss>\n".encode()


def crawl(rows: Rows) -> bytes:
    def record(row: dict[str, str]) -> bytes:
        page = f"<html><body><p>{escape(row['text'])}</p></body></html>"
        block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{page}".encode()
        head = (
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <{row['id']}>\r\nWARC-Date: {row['time']}\r\n"
            f"WARC-Target-URI: https://{row['source']}/\r\nContent-Length: {len(block)}\r\n\r\n"
        )
        return head.encode() + block + b"\r\n\r\n"

    return b"".join(map(record, rows))


WRITERS: dict[str, Callable[[Path, Rows], object]] = {
    "jsonl": lambda path, rows: path.write_bytes(json_lines(rows)),
    "csv": lambda path, rows: write_delimited(path, rows, ","),
    "tsv": lambda path, rows: write_delimited(path, rows, "\t"),
    "parquet": write_parquet,
    "json": lambda path, rows: path.write_text(json.dumps({"articles": rows}, ensure_ascii=False, indent=1), "utf-8"),
    "jsonl.gz": lambda path, rows: path.write_bytes(gzip.compress(json_lines(rows), 1)),
    "jsonl.zst": lambda path, rows: path.write_bytes(pyarrow.compress(json_lines(rows), "zstd", asbytes=True)),
    "xlsx": write_workbook,
    "rss": lambda path, rows: path.write_bytes(feed(rows)),
    "warc": lambda path, rows: path.write_bytes(crawl(rows)),
}


def measure(command: list[str]) -> tuple[float, float, str]:
    """Seconds on the clock and on all processors, and a digest of the output."""
    with tempfile.TemporaryFile() as output:
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, stdout=output, stderr=subprocess.DEVNULL, check=True)
        wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        output.seek(0)
        processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return wall, processor, hashlib.file_digest(output, "sha256").hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("corpus", type=Path, help="JSON Lines with id, time, source and text")
    parser.add_argument("folder", type=Path, help="where the converted files are kept between runs")
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--command", default="read", help="such as 'detect --format jsonl'")
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with options.corpus.open(encoding="utf-8") as file:
        lines = map(json.loads, itertools.islice(file, options.documents))
        rows = [{column: row[column] for column in COLUMNS} for row in lines]
    options.folder.mkdir(parents=True, exist_ok=True)
    print(f"{'format':10} {'MB':>6} {'seconds':>8} {'documents/s':>12} {'CPU µs each':>12}  same output")
    reference = None
    for name in options.formats:
        path = options.folder / f"{options.corpus.stem}-{len(rows)}.{name}"
        if not path.exists():
            WRITERS[name](path, rows)
        runs = [measure([options.binary, *options.command.split(), str(path)]) for _ in range(options.runs)]
        wall, processor, digest = min(run[0] for run in runs), min(run[1] for run in runs), runs[0][2]
        reference = reference or digest
        figures = f"{path.stat().st_size / 1e6:6.0f} {wall:8.2f} {len(rows) / wall:12,.0f}"
        print(f"{name:10} {figures} {processor / len(rows) * 1e6:12.2f}  {digest == reference}", flush=True)


if __name__ == "__main__":
    main()
