"""--batch, through the real SDK against a loopback server."""

import asyncio
import json
import os
import signal
from dataclasses import replace

import pytest

from autoresearch import RunOptions, optimize
from autoresearch.config.options import EvalOptions
from autoresearch.core.errors import BudgetExhausted
from autoresearch.models import batch_file, batching
from autoresearch.models.caller import open_caller, together
from autoresearch.models.ledger import Ledger
from models.asking import PLAIN, ask, whole
from support.model import SKILL, ScriptedBackend, ScriptedModel
from support.server import cli, error
from unattended.helpers import command, until

pytestmark = pytest.mark.usefixtures("any_request")


@pytest.fixture(autouse=True)
def short_pause(monkeypatch):
    monkeypatch.setattr(batching, "QUIET_SECONDS", 0.05)


def ask_together(count, request=PLAIN, backend=None, ledger=None, file=None, until=None):
    """Gives the ledger and what the user was told. With `until`, the work is cancelled once that is true."""
    ledger, told = ledger or Ledger(10), []
    if file:
        ledger.keep_in(file)

    async def go():
        async with open_caller(EvalOptions(skill="any", batch=True), backend, ledger) as caller:
            caller.tell = told.append
            work = asyncio.ensure_future(together(caller.ask(f"p{n}", request, whole) for n in range(count)))
            while until and not until():
                await asyncio.sleep(0.01)
            if until:
                work.cancel()
                await asyncio.wait([work])
            else:
                assert len(await work) == count

    asyncio.run(go())
    return ledger, " ".join(told)


def test_calls_that_wait_together_are_one_batch_at_half_the_price(server):
    request = replace(PLAIN, cached=1)
    ledger, told = ask_together(20, request)
    (batch,) = server.batches.sent
    assert len(batch) == 20 and "batch of 20 calls" in told
    assert batch[0]["params"]["system"][0]["cache_control"]["ttl"] == "1h"
    assert ledger.bill == pytest.approx(10 * ask(request, parse=whole)[1].bill)


def test_a_prefix_that_few_requests_share_is_not_written_to_the_cache(server):
    ask_together(4, replace(PLAIN, cached=1))
    assert "cache_control" not in str(server.batches.sent)


def test_expired_entries_join_the_next_batch_and_failed_ones_are_sent_at_once(server):
    outcomes = iter(["expired", "expired", "errored"])
    server.batches.outcome = lambda params: next(outcomes, None)
    ledger, _ = ask_together(5)
    assert list(map(len, server.batches.sent)) == [5, 2]
    assert len(server.requests) == 5
    assert ledger.bill == pytest.approx((4 / 2 + 1) * ask(PLAIN, parse=whole)[1].bill)


def test_an_entry_that_can_never_work_gives_its_cause(server):
    server.fault = lambda body: error(400, "invalid_request_error", "Your credit balance is too low")
    with pytest.raises(Exception, match="Add credit"):
        ask_together(3)
    assert len(server.batches.sent) == 1


def test_a_batch_holds_no_more_than_the_cap_covers_at_its_dearest(server):
    server.fault = lambda body: {"usage": {"input_tokens": 10, "output_tokens": body["max_tokens"]}}
    ledger = Ledger(0.02)
    with pytest.raises(BudgetExhausted):
        ask_together(20, ledger=ledger)
    assert 0.015 < ledger.bill <= 0.02


def test_what_cannot_batch_says_so_and_goes_on(server):
    assert ask_together(3, backend=ScriptedBackend())[1].count("cannot batch") == 1
    assert "An agent's turns" in ask_together(3, replace(PLAIN, cache_turns=True))[1]
    server.batches.absent = True
    ledger, told = ask_together(3)
    assert "did not take a batch" in told and not server.batches.sent
    assert ledger.bill == pytest.approx(3 * ask(PLAIN, parse=whole)[1].bill)


def test_an_interrupted_batch_is_cancelled_and_costs_nothing_afterwards(server, tmp_path):
    server.batches.held = True
    ask_together(4, file=tmp_path / "calls.jsonl", until=lambda: server.batches.sent)
    assert server.batches.cancelled == {0}
    server.batches.held = False
    ledger, _ = ask_together(4, file=tmp_path / "calls.jsonl")
    assert [ledger.bill, ledger.bill_replayed] == pytest.approx([2 * ask(PLAIN, parse=whole)[1].bill] * 2)
    assert not batch_file.open_batches(tmp_path)


def test_a_killed_run_collects_its_batch_and_stop_cancels_one(server, skill):
    server.model, server.batches.held = ScriptedModel(), True

    def waiting():
        return [batch for folder in skill.glob("evals/runs/2*") for batch in batch_file.open_batches(folder)]

    started = json.loads(cli("run", skill, "--batch", "--rounds", 1, "--background", "--json").stdout)
    try:
        until(waiting)
    finally:
        os.kill(started["pid"], signal.SIGKILL)
    first = {entry["custom_id"] for entry in server.batches.sent[0]}

    def hold_the_next(params):
        server.batches.held = True

    server.batches.held, server.batches.outcome = False, hold_the_next
    assert cli("run", skill, "--resume", "--background").returncode == 0
    try:
        until(lambda: [batch for batch in waiting() if batch.id == "b1"])
    finally:
        command("stop", skill)
    assert server.batches.cancelled == {1}
    assert all("haiku" in entry["params"]["model"] for entry in server.batches.sent[1])

    server.batches.held, server.batches.outcome = False, lambda params: None
    log = optimize(RunOptions(skill=str(skill), resume=True)).changelog
    assert not first & {entry["custom_id"] for batch in server.batches.sent[1:] for entry in batch}
    assert (skill / "SKILL.md").read_text() != SKILL
    assert not any(row["unconfirmed_calls"] for row in log["cost"].values())
