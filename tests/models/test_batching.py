"""--batch, through the real SDK against a loopback server."""

import asyncio
import json
import os
import signal
import subprocess
import threading
import zlib
from contextlib import contextmanager
from dataclasses import replace

import pytest

from autoresearch import RunOptions, optimize
from autoresearch.config.options import EvalOptions
from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.core.errors import AutoresearchError, BudgetExhausted
from autoresearch.library.survey import evaluate_all
from autoresearch.models import batch_file, batching, night
from autoresearch.models.caller import open_caller, together
from autoresearch.models.ledger import Ledger
from autoresearch.skill.evaluation import evaluate
from models.asking import PLAIN, ask, whole
from support.model import SKILL, ScriptedBackend, ScriptedModel, make_skill
from support.server import COMMAND, cli, error, says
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


def test_a_batch_that_reports_no_usage_is_charged_at_its_dearest(server):
    server.fault = lambda body: {"usage": {}}
    ledger, _ = ask_together(1)
    assert ledger.bill > PLAIN.max_tokens * 15e-6 / 2


def test_at_the_nights_end_the_batch_is_cancelled_and_the_rest_is_sent_at_once_under_the_cap(server, monkeypatch):
    def end_the_night():
        monkeypatch.setattr(night, "HOURS", 0)
        ledger.night = night.Night()

    ledger, server.batches.held, server.batches.accepted = Ledger(0.02), True, end_the_night
    _, told = ask_together(20, ledger=ledger)
    assert len(server.batches.sent) == 1 and len(server.batches.sent[0]) < 20
    assert server.batches.cancelled == {0} and told.count("The time for batches is up") == 1
    assert ledger.bill == pytest.approx(20 * ask(PLAIN, parse=whole)[1].bill)


def test_a_server_without_batches_is_found_out_before_the_run_plans(server, skill):
    server.model, server.batches.absent, events = ScriptedModel(), True, []
    optimize(RunOptions(skill=str(skill), batch=True, rounds=1), observer=events.append)
    told = str(events)
    assert told.count("did not take a batch") == 2  # the two models
    assert "$3 " in told and "take about 1 min" in told


def test_the_time_that_a_run_gives_is_the_limit_on_its_waiting(server, skill):
    server.model, events = ScriptedModel(), []
    optimize(RunOptions(skill=str(skill), batch=True, rounds=1), observer=events.append)
    assert "waits for batches for at most 12.0 more hours" in str(events)


def test_a_batch_whose_id_is_lost_is_found_among_others_and_not_sent_again(server):
    ask_together(3, replace(PLAIN, prompt="Another program's"))
    server.batches.accepted = lambda: "drop"
    ledger, _ = ask_together(3)
    assert len(server.batches.sent) == 2
    assert ledger.bill == pytest.approx(1.5 * ask(PLAIN, parse=whole)[1].bill)


def test_a_batch_that_never_arrived_is_sent_again(server, monkeypatch):
    def lose_it():
        server.batches.sent.clear()
        server.batches.accepted = lambda: None
        return "drop"

    monkeypatch.setattr(batching, "LISTED_WITHIN", 0.1)
    server.batches.accepted = lose_it
    ledger, _ = ask_together(3)
    assert list(map(len, server.batches.sent)) == [3] and ledger.count == 6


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
        until(lambda: [batch for batch in waiting() if batch.id])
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


@contextmanager
def killed_afterwards(*arguments):
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def bought_once(server):
    names = [entry["custom_id"] for batch in server.batches.sent for entry in batch]
    return len(names) == len(set(names)) and len(server.batches.results) == len(server.batches.sent)


def test_a_run_killed_before_it_had_its_batchs_id_does_not_buy_it_again(server, skill, capsys):
    server.model, answer = ScriptedModel(), threading.Event()
    server.batches.accepted = lambda: answer.wait(120)
    with killed_afterwards("run", skill, "--batch", "--rounds", 1):
        until(lambda: server.batches.sent)
    answer.set()
    command("stop")
    assert "never arrived" in capsys.readouterr().out and not server.batches.cancelled
    log = optimize(RunOptions(skill=str(skill), resume=True)).changelog
    assert bought_once(server) and not any(row["unconfirmed_calls"] for row in log["cost"].values())


def sent_and_recorded(place, pattern):
    return lambda: [batch for folder in place.glob(pattern) for batch in batch_file.open_batches(folder) if batch.id]


@pytest.mark.parametrize("kind", ["run", "eval"])
def test_stop_cancels_the_batch_of_a_process_that_has_died(server, skill, capsys, kind):
    server.model, server.batches.held = ScriptedModel(), True
    with killed_afterwards(kind, skill, "--batch"):
        until(sent_and_recorded(skill / "evals/runs" if kind == "run" else batch_file.outside_runs(), "*/"))
    command("status")
    assert "a batch of" in capsys.readouterr().out
    command("stop", skill)
    assert server.batches.cancelled == {0} and "demo: cancelled a batch" in capsys.readouterr().out
    command("stop", "--all")
    assert "No run is at work" in capsys.readouterr().out


def test_the_same_eval_collects_the_batch_of_a_killed_one(server, skill):
    server.model, server.batches.held = ScriptedModel(), True
    again = EvalOptions(skill="demo", skills_dir=skill.parent, batch=True, max_cost=5)
    with killed_afterwards("eval", skill, "--batch"):
        until(sent_and_recorded(batch_file.outside_runs(), "*/"))
        command("stop", "--all")
        with pytest.raises(AutoresearchError, match="already waiting"):
            evaluate(again)
    server.batches.held = False
    result = evaluate(again)
    assert bought_once(server) and not server.batches.cancelled
    assert sum(row["calls"] for row in result.cost.values()) == len(server.requests)
    assert not list(batch_file.outside_runs().glob("*/"))


def test_a_librarys_skills_share_their_batches_and_a_killed_survey_goes_on(server, tmp_path, monkeypatch):
    def triggering(body):
        if "test requests for an assistant" in str(body.get("system")):
            about = zlib.crc32(str(body).encode())
            return says(json.dumps({"inputs": [{"text": f"Request {about} {n}"} for n in range(10)]}))
        return says("none") if body.get("tools") else None

    def hold_the_choices():
        server.batches.held = "tools" in server.batches.sent[-1][0]["params"]

    for name in ("one", "two", "three"):
        make_skill(tmp_path / "skills", name, text=SKILL.replace("demo", name) + f"I am {name}.\n")
    monkeypatch.chdir(tmp_path)
    server.model, server.fault, server.batches.accepted = ScriptedModel(), triggering, hold_the_choices
    with killed_afterwards("eval", "--all", "--batch", "--skills-dir", tmp_path / "skills"):
        until(lambda: server.batches.held)
    server.batches.held, server.batches.accepted = False, lambda: None
    result = evaluate_all(LibraryOptions(skills_dir=tmp_path / "skills", batch=True))
    assert len(server.batches.sent[0]) == 15 and bought_once(server)
    assert [(row.inputs >= 5, row.pairs >= 5, row.should_trigger) for row in result.skills] == [(True, True, 10)] * 3
    assert sum(row["calls"] for row in result.cost.values()) == len(server.requests)
