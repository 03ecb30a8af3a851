"""A converted model in memory: its tokenizer and its forward pass. Each process loads it on first use."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memory.idle import IdleCache
from memory.language import hub

Floats = NDArray[np.float32]
Tokens = list[int]

# Padded tokens in one forward pass. More is no faster on a CPU, and the buffers stay allocated.
BATCH_TOKENS = 512
IDLE_SECONDS = 30


@dataclass(frozen=True)
class Card:
    """What the conversion learnt about a model."""

    width: int
    max_tokens: int
    pools_first_token: bool
    is_bert: bool
    labels: list[str]


class Network:
    def __init__(self, name: str, folder: Path) -> None:
        import ctranslate2

        self.name = name
        self.card = Card(**json.loads((folder / "card.json").read_bytes()))
        self.head: list[Floats] = []
        if (folder / "head.npz").exists():
            with np.load(folder / "head.npz") as head:
                self.head = list(head.values())
        self.tokenize, self.start, self.end = load_tokenizer(folder)
        # One thread a process: the web server and the workers already share the cores between them.
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def states(self, rows: Sequence[Tokens], types: Sequence[Tokens] = ()) -> Iterator[tuple[int, Floats]]:
        """Each row's number and its last hidden states, one per token. Shorter rows come first."""
        for batch in _batches(rows):
            output = self._encoder.forward_batch(
                [rows[number] for number in batch],
                token_type_ids=[types[number] for number in batch] if types else None,
            )
            for number, states in zip(batch, np.array(output.last_hidden_state), strict=True):
                yield number, states[: len(rows[number])]


_loaded: IdleCache[Network] = IdleCache(IDLE_SECONDS)
_kept: dict[hub.Role, Network | None] = {}


def load(role: hub.Role) -> Network:
    """A model that has not been used for a while is let go, so that idle workers stay small."""
    if role in _kept and (kept := _kept[role]) and kept.name == role.name:
        return kept
    model = _loaded.get(role.name, lambda: Network(role.name, hub.converted(role)))
    if role in _kept:
        _kept[role] = model
    return model


def keep_loaded(role: hub.Role) -> None:
    """Never let this model go once it is loaded: callers of this process wait for its answers."""
    _kept.setdefault(role, None)


def windows(tokens: Tokens, size: int) -> list[Tokens]:
    """Cover all the tokens with runs of at most `size`. They overlap, so a cut phrase is whole in one."""
    overlap = size // 4
    return [tokens[start : start + size] for start in range(0, max(len(tokens) - overlap, 1), size - overlap)]


def _batches(rows: Sequence[Tokens]) -> Iterator[list[int]]:
    batch: list[int] = []
    for number in sorted(range(len(rows)), key=lambda number: len(rows[number])):
        if batch and (len(batch) + 1) * len(rows[number]) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def load_tokenizer(folder: Path) -> tuple[Callable[[str], Tokens], int, int]:
    """A function from text to ids, and the ids that start and end a sequence."""
    if (folder / "sentencepiece.bpe.model").exists():
        # For XLM-R's 250,000 pieces this takes a fraction of the 300 MB that `tokenizers` does.
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(folder / "sentencepiece.bpe.model"))
        # XLM-R's ids are <s>, <pad>, </s>, <unk>, then SentencePiece's plus one; there <unk> is 0.
        return lambda text: [piece + 1 if piece else 3 for piece in pieces.encode(text)], 0, 2

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    start, end = compiled.encode("").ids
    # A "</s>" that a user typed stays text.
    encode = partial(compiled.encode, add_special_tokens=False, encode_special_tokens=True)
    return lambda text: encode(text).ids, start, end
