#!/usr/bin/env python3
"""Checks and times Groundswell's edge betweenness and communities against igraph's."""

import math
import sys
import time
import timeit
from array import array
from typing import Any

import igraph
from bench_export import run_bench


def cut(whole: Any, settings: Any) -> tuple[set[frozenset[int]], float]:
    """The communities by Groundswell's rules, and the seconds that igraph spent scoring."""
    found, seconds = set(), 0.0
    (duplicate,) = array("f", [settings["duplicate_probability"]])
    pieces = whole.decompose(minelements=2)
    while pieces:
        piece = pieces.pop()
        start = time.perf_counter()
        exact = piece.edge_betweenness(directed=False)
        seconds += time.perf_counter() - start
        pairs = math.comb(piece.vcount(), 2)
        if max(exact) <= settings["cut_factor"] * math.log2(pairs) + 1:
            found.add(frozenset().union(*piece.vs["keywords"]))
            continue
        scores = array("f", exact)  # Equal scores differ by rounding.
        top = max(scores)
        equals = [piece.es[i] for i, score in enumerate(scores) if score == top]
        edge = min(equals, key=lambda edge: (edge["probability"], edge["order"]))
        if edge["probability"] >= duplicate:
            ends = piece.vs[edge.tuple]
            for end in ends:
                end["keywords"] = end["keywords"] | set(ends["number"])
        edge.delete()
        pieces += [piece] if piece.is_connected() else piece.decompose(minelements=2)
    return {one for one in found if len(one) >= settings["least_keywords"]}, seconds


def main() -> int:
    bench = run_bench("communities", "cut", __doc__)
    graph = igraph.Graph(edges=bench["edges"])
    graph.vs["number"] = range(graph.vcount())
    graph.vs["keywords"] = [frozenset([node]) for node in range(graph.vcount())]
    graph.es["order"] = range(graph.ecount())
    graph.es["probability"] = bench["probabilities"]

    scores = graph.edge_betweenness(directed=False)
    error = max(abs(a / b - 1) for a, b in zip(bench["scores"], scores, strict=True))
    scoring = min(timeit.repeat(graph.edge_betweenness, number=1, repeat=3))
    communities, cutting = cut(graph, bench["settings"])
    same = communities == set(map(frozenset, bench["communities"]))
    ratios = scoring / bench["scoring_seconds"], cutting / bench["cutting_seconds"]
    print(
        f"igraph {igraph.__version__}: exact scores {1e3 * scoring:.1f} ms "
        f"(Groundswell is {ratios[0]:.1f}x as fast; greatest relative difference {error:.0e})\n"
        f"igraph's scoring in the same cuts: {cutting:.2f} s (Groundswell is {ratios[1]:.1f}x as fast); "
        f"its {len(communities)} communities are {'the same' if same else 'DIFFERENT'}"
    )
    return 0 if same and error < 1e-9 and min(ratios) >= 2 else 1


if __name__ == "__main__":
    sys.exit(main())
