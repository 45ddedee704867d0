"""The record of every call, and the cap on them.

A call is written down at its greatest possible cost before it is sent, and again with its reply and true cost after.
One that never got its second line stays charged, as unconfirmed.
"""

import asyncio
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autoresearch.core.errors import AutoresearchError, BudgetExhausted
from autoresearch.core.events import Json
from autoresearch.core.files import append_line, read_lines
from autoresearch.models.backend import Reply, Usage
from autoresearch.models.night import Night


@dataclass
class Call:
    key: str
    attempt: int
    model: str
    cost: float
    most: Usage
    """The tokens that it could have used."""
    confirmed: bool = False
    reply: Reply | None = None
    met: bool = False
    """This process has made the call, or has come to it in replay."""


class Ledger:
    """`bill_replayed` is the part of `bill` that a replay has come to, so that a replay decides as the run did."""

    def __init__(self, max_cost: float, max_calls: int | None = None) -> None:
        self.max_cost = max_cost
        self.night = Night()
        """For how long calls may wait for batches."""
        self.bill = 0.0
        self.bill_replayed = 0.0
        self.budget_used = 0.0
        """What searches plan with: `bill_replayed`, but with each call taking at least its share of --max-calls."""
        self.count = 0
        self.tokens = Usage()
        """Tokens of the calls that `bill_replayed` covers, with cached ones counted as input."""
        self._max_calls = max_calls
        self._calls: dict[str, list[Call]] = defaultdict(list)
        self._path: Path | None = None
        self._stored_keys: list[str] = []  # sorted
        self._in_flight = 0
        self._room = asyncio.Event()

    @property
    def least_draw(self) -> float:
        return self.max_cost / self._max_calls if self._max_calls else 0.0

    @property
    def left(self) -> float:
        return self.max_cost - self.budget_used

    @property
    def folder(self) -> Path | None:
        """Where the calls are kept. None for a ledger that is only in memory."""
        return self._path and self._path.parent

    def keep_in(self, path: Path) -> None:
        """Take up the calls that are in this file, and add new ones to it."""
        self._path = path
        for number, line in enumerate(read_lines(path), 1):
            try:
                self._take_up(line)
            except LookupError, TypeError, ValueError:
                raise AutoresearchError(f"{path}, line {number} is damaged. Restore or remove that line.") from None
        self._stored_keys = sorted(self._calls)

    def recall(self, place: str) -> None:
        """Count the stored calls under this place as replayed, for work whose result was kept elsewhere."""
        first, end = (bisect_left(self._stored_keys, place + mark) for mark in "/0")  # "0" follows "/"
        for key in self._stored_keys[first:end]:
            for call in self._calls[key]:
                self.meet(call)

    def has(self, key: str) -> bool:
        return bool(self._calls.get(key))

    def call(self, key: str, attempt: int) -> Call:
        return self._calls[key][attempt]

    def answered(self, key: str) -> list[Call]:
        """The calls for this key that have a reply, in order."""
        return [call for call in self._calls.get(key, []) if call.reply]

    def replay(self, key: str) -> Iterator[Reply]:
        """The replies already bought for this key, in order."""
        for call in self._calls.get(key, []):
            self.meet(call)
            if call.reply:
                yield call.reply

    async def reserve(self, key: str, model: str, cost: float, most: Usage) -> Call:
        """Wait until the cap has room for the call at its dearest. Every reserved call must be released."""
        while self.bill + cost > self.max_cost:
            if not self._in_flight:
                raise BudgetExhausted(f"The next call could pass the cap of ${self.max_cost:.2f}. Raise --max-cost.")
            self._room.clear()
            await self._room.wait()
        if self._max_calls and self.count >= self._max_calls:
            raise BudgetExhausted(f"The limit of {self._max_calls} calls is reached. Raise --max-calls.")
        call = self._enter(key, model, cost, most)
        self._in_flight += 1
        return call

    def charge(self, key: str, model: str, cost: float, most: Usage) -> None:
        """A call that a program may have sent unasked. Its cost must be part of a reservation that is about to end."""
        self.meet(self._enter(key, model, cost, most))

    def settle(self, call: Call, cost: float, reply: Reply | None = None, error: str | None = None) -> None:
        outcome = {"reply": reply and vars(reply) | {"usage": vars(reply.usage)}, "error": error}
        self._write({"key": call.key, "attempt": call.attempt, "cost": cost, **outcome})
        if recalled := call.met:  # before its batch was collected, and so at its greatest cost
            self.bill_replayed -= call.cost
            self.budget_used -= max(call.cost, self.least_draw)
            call.met = False
        self._confirm(call, cost, reply)
        if recalled:
            self.meet(call)

    def release(self, call: Call) -> None:
        self.meet(call)
        self._in_flight -= 1
        self._room.set()

    def meet(self, call: Call) -> None:
        if call.met:
            return
        call.met = True
        self.bill_replayed += call.cost
        self.budget_used += max(call.cost, self.least_draw)
        if call.reply:
            usage = call.reply.usage
            self.tokens = Usage(self.tokens.input + usage.prompt, self.tokens.output + usage.output)

    def by_model(self) -> dict[str, Json]:
        rows: dict[str, Json] = {}
        for call in (call for calls in self._calls.values() for call in calls):
            usage = call.reply.usage if call.reply else Usage()
            unconfirmed = not call.confirmed
            amounts = {f"{name}_tokens": count for name, count in vars(usage).items()} | {
                "calls": 1,
                "dollars": call.cost * call.confirmed,
                "unconfirmed_calls": int(unconfirmed),
                "unconfirmed_tokens": sum(vars(call.most).values()) * unconfirmed,
                "unconfirmed_dollars": call.cost * unconfirmed,
            }
            row = rows.setdefault(call.model, {})
            for name, amount in amounts.items():
                row[name] = round(row.get(name, 0) + amount, 9)
        return rows

    def _take_up(self, line: Json) -> None:
        if not 0 <= line["cost"] < math.inf:  # or the file could raise the cap
            raise ValueError
        if "most" in line:
            self._add(Call(line["key"], line["attempt"], line["model"], line["cost"], Usage(**line["most"])))
        else:
            reply = line["reply"] and Reply(**line["reply"] | {"usage": Usage(**line["reply"]["usage"])})
            self._confirm(self.call(line["key"], line["attempt"]), line["cost"], reply)

    def _enter(self, key: str, model: str, cost: float, most: Usage) -> Call:
        call = Call(key, len(self._calls[key]), model, cost, most)
        self._write({"key": key, "attempt": call.attempt, "model": model, "cost": cost, "most": vars(most)})
        self._add(call)
        return call

    def _add(self, call: Call) -> None:
        self._calls[call.key].append(call)
        self.bill += call.cost
        self.count += 1

    def _confirm(self, call: Call, cost: float, reply: Reply | None) -> None:
        self.bill += cost - call.cost
        call.cost, call.reply, call.confirmed = cost, reply, True

    def _write(self, line: Json) -> None:
        if self._path:
            append_line(self._path, line)
