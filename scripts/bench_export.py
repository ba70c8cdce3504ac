"""Runs one part of a Rust benchmark, so that a peer can be measured on the same input."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def run_bench(bench: str, part: str, description: str | None) -> Any:
    """The input and results that the benchmark exports, in the profile that the command line names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--profile", default="release", help="Cargo's build profile")
    profile = parser.parse_args().profile
    if "GROUNDSWELL_SHARED" not in os.environ:
        parser.error("set GROUNDSWELL_SHARED to the folder that holds corpora/")
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.json")
        subprocess.run(
            ["cargo", "bench", "-q", "--profile", profile, "--bench", bench, part],
            cwd=Path(__file__).parent.parent,
            env={**os.environ, "GROUNDSWELL_EXPORT": str(export)},
            check=True,
        )
        return json.loads(export.read_text())
