#!/usr/bin/env python3
"""Installs the last commit from a git URL and from its packaged crates, and tries both binaries elsewhere.

It builds in release mode, which takes minutes. Changes that are not committed play no part.
"""

import json
import os
import subprocess
import tarfile
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMAND, ENGINE = "groundswell", "groundswell-dataflows"
# Both installs build here, so that the dependencies compile once.
TARGET = ROOT / "target/install"
MOST_BYTES = 10_000_000
# A crate has a file for each of its patterns, and no other file.
EVERY_CRATE = [".cargo_vcs_info.json", "Cargo.toml", "Cargo.toml.orig", "Cargo.lock", "LICENSE-MIT", "LICENSE-APACHE"]
CONTENTS = {
    COMMAND: ["README.md", "src/*", "web/page/*", "web/vendor/d3.js", "web/vendor/LICENSES.txt"],
    ENGINE: ["library.md", "src/*", "examples/*.rs", "models/*.bin", "models/README.md", "models/WORDNET-LICENSE"],
}
METADATA = ["description", "license", "readme", "keywords", "categories", "rust-version"]
# Flags and profiles from the environment would hide a build that needs them.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if "RUSTFLAGS" not in name and not name.startswith(("CARGO_PROFILE_", "GIT_"))
}


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"check_install: {otherwise}")


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8", check=False)
    require(done.returncode == 0, f"`{' '.join(map(str, command))}` failed:\n{done.stderr[-8000:]}")
    return done


@contextmanager
def step(name: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    print(f"{name}: {time.monotonic() - began:.0f} s", flush=True)


def copy_commit(repository: Path) -> None:
    """Makes a repository of the last commit's files, since cargo cannot fetch from every shallow or detached one."""
    archive = repository.with_suffix(".tar")
    run(ROOT, "git", "archive", "--output", archive, "HEAD")
    with tarfile.open(archive) as files:
        files.extractall(repository, filter="data")
    require(not (repository / ".cargo").exists(), "an install does not read .cargo, so nothing may rely on it")
    run(repository, "git", "init")
    run(repository, "git", "add", "--force", ".")
    author = ["-c", "user.name=check", "-c", "user.email=check@example.invalid", "-c", "commit.gpgsign=false"]
    run(repository, "git", *author, "commit", "--message", "Copy")


def unpack(name: str, crate: Path, folder: Path) -> Path:
    """Checks a crate's size, files and metadata, and gives the folder of its sources."""
    size = crate.stat().st_size
    require(size < MOST_BYTES, f"{crate.name} has {size:,} bytes, more than may be published")
    with tarfile.open(crate) as files:
        paths = [path.partition("/")[2] for path in files.getnames()]
        files.extractall(folder, filter="data")
    patterns, sources = EVERY_CRATE + CONTENTS[name], folder / crate.stem
    missing = [pattern for pattern in patterns if not any(fnmatch(path, pattern) for path in paths)]
    extra = [path for path in paths if not any(fnmatch(path, pattern) for pattern in patterns)]
    require(not missing and not extra, f"{crate.name} lacks {missing}, and should not have {extra}")
    package = tomllib.loads((sources / "Cargo.toml").read_text("utf-8"))["package"]
    require(all(package.get(key) for key in METADATA), f"{crate.name} lacks one of {METADATA}")
    require(name != ENGINE or "AND CC-BY-SA-4.0" in package["license"], "the licence leaves out the models")
    print(f"{crate.name}: {len(paths)} files, {size:,} bytes")
    return sources


def install(root: Path, *source: str | Path) -> Path:
    """Installs a binary under `root`, and checks that the release profile and no special flag built it."""
    root.mkdir()
    # Cargo takes a git checkout to be unchanged, whatever its commit, and would install an earlier run's binary.
    run(ROOT, "cargo", "clean", "--release", "--target-dir", TARGET, "--package", COMMAND, "--package", ENGINE)
    options: list[str | Path] = ["--locked", "--verbose", "--root", root, "--target-dir", TARGET]
    log = run(root, "cargo", "install", *options, *source).stderr
    compilation = next((line for line in log.splitlines() if f"--crate-name {COMMAND} " in line), "")
    require(compilation, "the binary was not compiled anew")
    profile = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["profile"]["release"]
    for flag in ["opt-level=3", f"lto={profile['lto']}", f"codegen-units={profile['codegen-units']}"]:
        require(f"-C {flag} " in compilation, f"the binary was built without {flag}:\n{compilation}")
    require("-C target-" not in compilation, f"the binary was built for a special processor:\n{compilation}")
    return root / "bin" / COMMAND


def try_out(binary: Path) -> str:
    """Uses `binary` in an empty folder, and gives the events that it finds."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        require("Ottavia" in run(folder, binary, "demo").stdout, "the demo misses its storm")
        (folder / "posts.jsonl").write_text(run(folder, binary, "demo", "--archive").stdout, "utf-8")
        events = run(folder, binary, "detect", "posts.jsonl", "--format", "jsonl", "--report", "events.html").stdout
        require("Ottavia" in events, "detect misses the storm")
        page, best = (folder / "events.html").read_text("utf-8"), json.loads(events.splitlines()[0])
        require(best["id"] in page and "geoEqualEarth" in page, "the report lacks its events or its script")
        return events


def main() -> None:
    with tempfile.TemporaryDirectory() as installed:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            repository = scratch / "repository"
            with step("package"):
                copy_commit(repository)
                run(repository, "cargo", "package", "--workspace", "--locked", "--no-verify", "--target-dir", scratch)
                crates = {crate: next(scratch.glob(f"package/{crate}-[0-9]*.crate")) for crate in CONTENTS}
                sources = {crate: unpack(crate, file, scratch) for crate, file in crates.items()}
            with step("install from git"):
                from_git = install(Path(installed, "git"), "--git", repository.as_uri(), COMMAND)
            with step("install from the crates"):
                # The engine's crate stands in for its published self. Nothing else in the lock file changes.
                patch = ["--config", f"patch.crates-io.{ENGINE}.path={json.dumps(str(sources[ENGINE]))}"]
                run(sources[COMMAND], "cargo", "update", *patch, ENGINE)
                from_crates = install(Path(installed, "crates"), *patch, "--path", sources[COMMAND])
        with step("run both, with their sources gone"):
            require(try_out(from_git) == try_out(from_crates), "the two binaries find different events")


if __name__ == "__main__":
    main()
