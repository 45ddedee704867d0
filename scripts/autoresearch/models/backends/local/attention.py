"""Compute the next token's logits for many sequences, without computing any token twice."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from transformers import DynamicCache

Tokens = list[int]
ROOT = -1


class Decoder(Protocol):
    def advance(self, sequences: Sequence[Tokens]) -> dict[int, torch.Tensor]:
        """Do a short stretch of work. Returns the logits, by index, of the sequences that are read to their end."""
        ...

    def keep_only(self, sequences: Sequence[Tokens]) -> None:
        """Forget what these sequences do not need."""
        ...


class SharedDecoder:
    """All sequences share one cache, as a tree of tokens in which each attends only to its ancestors.

    So a batch needs no padding, a common prefix is computed and stored once, and a sequence can join or leave at
    any step. A token's slot is its place in the cache.
    """

    def __init__(self, model: Any, stretch: int) -> None:
        self._model = model
        self._stretch = stretch
        self._cache: Any = DynamicCache(config=model.config)
        self._slots: dict[tuple[int, int], int] = {}  # (the parent's slot, token) -> slot
        self._size = 0

    def advance(self, sequences: Sequence[Tokens]) -> dict[int, torch.Tensor]:
        new: list[tuple[int, list[int]]] = []  # a token, and the slots from the root to its own
        ends: dict[int, int] = {}
        for index, sequence in enumerate(sequences):
            path = self._path(sequence)
            if len(path) == len(sequence) and path[-1] < self._size:
                path.pop()  # logits are not stored
            for token in sequence[len(path) :][: self._stretch - len(new)]:
                slot = self._size + len(new)
                self._slots.setdefault((path[-1] if path else ROOT, token), slot)
                path = [*path, slot]
                new.append((token, path))
            if len(path) == len(sequence):
                ends[index] = path[-1] - self._size
        self._size += len(new)
        visible = torch.zeros(len(new), self._size, dtype=torch.bool)
        for row, (_, path) in enumerate(new):
            visible[row, path] = True
        device = self._model.device
        logits = self._model(
            input_ids=torch.tensor([[token for token, _ in new]], device=device),
            position_ids=torch.tensor([[len(path) - 1 for _, path in new]], device=device),
            attention_mask=visible[None, None].to(device),
            cache=self._cache,
            use_cache=True,
            logits_to_keep=torch.tensor(list(ends.values()) or [0], device=device),
        ).logits[0]
        return dict(zip(ends, logits, strict=False))

    def keep_only(self, sequences: Sequence[Tokens]) -> None:
        kept = sorted({slot for sequence in sequences for slot in self._path(sequence)})
        if len(kept) == self._size:
            return
        moved = {ROOT: ROOT} | {old: new for new, old in enumerate(kept)}
        self._slots = {(moved[up], token): moved[slot] for (up, token), slot in self._slots.items() if slot in moved}
        self._size = len(kept)
        index = torch.tensor(kept, dtype=torch.long, device=self._model.device)
        for layer in self._cache.layers:
            layer.keys, layer.values = layer.keys.index_select(2, index), layer.values.index_select(2, index)

    def _path(self, sequence: Tokens) -> list[int]:
        """The slots of the longest prefix that is in the tree."""
        path, slot = [], ROOT
        for token in sequence:
            slot = self._slots.get((slot, token))
            if slot is None:
                break
            path.append(slot)
        return path


class SerialDecoder:
    """One sequence at a time with the model's own cache, for models whose attention cannot follow a tree."""

    def __init__(self, model: Any, stretch: int) -> None:
        self._model = model
        self._stretch = stretch
        self._read: Tokens = []
        self._cache: Any = None

    def advance(self, sequences: Sequence[Tokens]) -> dict[int, torch.Tensor]:
        sequence = sequences[0]
        if self._cache is None or sequence[:-1][: len(self._read)] != self._read:
            self._read, self._cache = [], DynamicCache(config=self._model.config)
        tokens = sequence[len(self._read) :][: self._stretch]
        ids = torch.tensor([tokens], device=self._model.device)
        logits = self._model(input_ids=ids, cache=self._cache, use_cache=True).logits
        self._read += tokens
        return {0: logits[0, -1]} if len(self._read) == len(sequence) else {}

    def keep_only(self, sequences: Sequence[Tokens]) -> None:
        """It never holds more than one sequence."""
