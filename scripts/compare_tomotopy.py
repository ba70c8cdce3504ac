#!/usr/bin/env python3
"""Times Groundswell's Gibbs sampler and tomotopy's on the same tokens, priors and iterations."""

import sys
import time
import warnings
from typing import Any

import tomotopy
from bench_export import run_bench


def train(bench: Any, threads: int) -> tuple[float, float]:
    """Seconds of sampling, without setting up, and the log-likelihood per word."""
    model = tomotopy.LDAModel(k=bench["topics"], alpha=bench["alpha"], eta=bench["beta"], seed=1)
    model.optim_interval = 0  # Both sides keep their priors fixed.
    for words in filter(None, bench["documents"]):
        model.add_doc([str(word) for word in words])
    model.train(0, workers=threads)
    start = time.perf_counter()
    model.train(bench["iterations"], workers=threads)
    return time.perf_counter() - start, model.ll_per_word


def main() -> int:
    warnings.filterwarnings("ignore", message="The training result may differ")
    bench = run_bench("topics", "sampler", __doc__)
    millions = sum(map(len, bench["documents"])) * bench["iterations"] / 1e6
    met = True
    for ours in bench["runs"]:
        seconds, likelihood = min(train(bench, ours["threads"]) for _ in range(3))
        ratio = seconds / ours["seconds"]
        gap = ours["likelihood"] / likelihood - 1
        print(
            f"tomotopy {tomotopy.__version__} ({tomotopy.isa}), {ours['threads']} thread(s): "
            f"{millions / seconds:.1f} million samples/s, log-likelihood {likelihood:.4f} a word; "
            f"Groundswell is {ratio:.1f}x as fast, {abs(gap):.2%} apart"
        )
        met &= ratio >= 2 and abs(gap) <= 0.01
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
