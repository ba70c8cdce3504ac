"""Short word vectors, from the input embeddings of three BERT models."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from sources import fold

MODELS = ("bert-base-cased", "bert-base-uncased", "bert-base-multilingual-cased")
DIMENSIONS = 48
RIDGE = 0.5
Matrix = NDArray[np.float32]


def embeddings(model: str) -> dict[str, Matrix]:
    """Unit vectors of whole Latin words, by folded spelling. A capitalised form goes before the others."""
    repository = f"google-bert/{model}"
    words = Path(hf_hub_download(repository, "vocab.txt")).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(repository, "model.safetensors"), "numpy") as file:
        table = file.get_tensor("bert.embeddings.word_embeddings.weight")
    rows: dict[str, int] = {}
    for row, word in sorted(enumerate(words), key=lambda item: not item[1].istitle()):
        is_wanted = word[:1].isupper() or "multilingual" not in model
        if is_wanted and fold(word).isascii() and word.isalpha():
            rows.setdefault(fold(word), row)
    kept = table[list(rows.values())]
    kept -= kept.mean(axis=0)
    return dict(zip(rows, kept / np.linalg.norm(kept, axis=1, keepdims=True), strict=True))


def word_vectors() -> dict[str, list[int]]:
    """Principal components of the words that all models share; other words are regressed into that space."""
    tables = [embeddings(model) for model in MODELS]
    shared = sorted(set(tables[0]).intersection(*tables[1:]))
    blocks = [np.stack([table[word] for word in shared]) for table in tables]
    joined = np.hstack(blocks)
    joined -= joined.mean(axis=0)
    _, axes = np.linalg.eigh(joined.T @ joined)
    target = joined @ axes[:, : -DIMENSIONS - 1 : -1]
    target /= np.sqrt(target.std(axis=0))
    target /= target.std()
    estimates: dict[str, list[Matrix]] = {}
    for table, block in zip(tables, blocks, strict=True):
        centre = block.mean(axis=0)
        block = block - centre
        mapping = np.linalg.solve(block.T @ block + RIDGE * np.eye(block.shape[1]), block.T @ target)
        for word, vector in zip(table, (np.stack(list(table.values())) - centre) @ mapping, strict=True):
            estimates.setdefault(word, []).append(vector)
    return {
        word: np.clip(np.rint(24 * np.mean(found, axis=0)), -127, 127).astype(int).tolist()
        for word, found in estimates.items()
    }
