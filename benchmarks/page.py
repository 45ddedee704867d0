"""How long the page of a long run takes to write and to open: `python -m benchmarks.page [ROUNDS]`.

The runs are simulated journals, with texts as long as real ones. The browser is Chromium, found on PATH.
"""

import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, fields
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from selenium import webdriver

from autoresearch import changelog
from autoresearch.core.events import Event, Finished, Json, SearchEnded, Started
from autoresearch.core.journal import FORMAT_VERSION, Journal
from autoresearch.core.metric_events import MetricBaseline, MetricPlanned, MetricRound
from autoresearch.core.skill_events import (
    Baseline,
    Confirmation,
    Estimate,
    Prepared,
    SkillPlanned,
    SkillResult,
    SkillRound,
)
from autoresearch.report.html import page_of

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run "
    "--disable-background-networking --disable-component-update --disable-sync"
)
SENTENCE = "the reply names a clear next step and keeps every claim short so that a busy reader can act on it"
STATUSES = ["discard"] * 8 + ["crash", "checks_failed", "no-op", "blocked"]
REASONS = {"keep": "better", "discard": "worse", "crash": "failed", "checks_failed": "checks_failed"}
REASONS |= {"no-op": "no_change", "blocked": "out_of_scope"}
PAIRS, ITEMS, OPENINGS = 128, 10, 5
PAINTED = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"


def has_browser() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def open_browser() -> Iterator[webdriver.Chrome]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in FLAGS.split() + ["--no-sandbox"] * as_root:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")) as browser:
        yield browser


def has_firefox() -> bool:
    return bool(shutil.which("firefox") and shutil.which("geckodriver"))


@contextmanager
def open_firefox() -> Iterator[webdriver.Firefox]:
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(shutil.which("firefox") or "firefox")
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver") or "geckodriver")) as browser:
        yield browser


E = TypeVar("E", bound=Event)


def prose(rng: random.Random, words: int, lines: int = 1, mark: str = "") -> str:
    return "\n".join(mark + " ".join(rng.choices(SENTENCE.split(), k=words)) for _ in range(lines))


def event[E: Event](kind: type[E], **given: Any) -> E:
    """Fields that the page does not show are left empty."""
    required = (each.name for each in fields(kind) if each.default is MISSING and each.default_factory is MISSING)
    return kind(**dict.fromkeys(required) | given)


def start(folder: Path, kind: str, rounds: int, planned: Event) -> Journal:
    folder.mkdir(parents=True)
    journal = Journal(folder, lambda: 9 * len(journal.events) / (rounds + 5) / (2 if kind == "skill" else 1))
    options = {"max_cost": 10, "target_score": 0.95, "strategy": "pooled"}
    about = {"kind": kind, "run_id": folder.name, "name": f"simulated-{kind}", "lang": "en", "options": options}
    journal.start(Started(format_version=FORMAT_VERSION, **about), planned)
    return journal


def skill_run(folder: Path, rounds: int) -> None:
    rng = random.Random(0)
    items = [{"id": f"item_{n}", "question": prose(rng, 12) + "?"} for n in range(ITEMS)]

    def output(rate: float) -> Json:
        verdicts: list[Json] = [
            item | {"group": item["id"], "passed": rng.random() < rate, "feedback": prose(rng, 12)} for item in items
        ]
        score = sum(verdict["passed"] for verdict in verdicts) / ITEMS
        return {"score": score, "output": prose(rng, 50, 10), "cut_off": False, "items": verdicts}

    outputs = [{"id": f"own-{n}", "input": prose(rng, 60)} | output(0.6) for n in range(4)]
    baseline = {"score": 0.6, "items": [], "inputs": outputs}
    journal = start(folder, "skill", rounds, event(SkillPlanned))
    journal.emit(Prepared(items=items, input_counts={}, not_measurable=[]))
    journal.emit(Baseline(baseline=baseline, initial_score=0.6, final_score=0.6))
    for number in range(1, rounds + 1):
        gain, score = rng.gauss(0, 0.02), 0.9 - 0.3 * 0.99**number
        decision, reason = ("kept", "likely_gain") if gain > 0.03 else ("reverted", "no_gain")
        edit = {"mutation_description": prose(rng, 10), "old_text": prose(rng, 15, 2), "new_text": prose(rng, 15, 4)}
        verdict = {"decision": decision, "reason": reason, "estimated": True, "target_item": "item_0"}
        effect = {"gain": gain, "low": gain - 0.03, "high": gain + 0.03}
        scores = {"score_before": score, "score_after": score + gain, "effect": effect}
        journal.emit(event(SkillRound, round_num=number, **edit, **verdict, **scores))
        journal.emit(Estimate(round_num=number, score=score, low=score - 0.05, high=score + 0.05))
    pairs = [
        {"id": f"input-{n}", "input": prose(rng, 60), "before": output(0.6), "after": output(0.9)} for n in range(PAIRS)
    ]
    rates = {"before": 0.6, "after": 0.9}
    test = {"outcome": "confirmed", "pairs": PAIRS, "gain": 0.3, "low": 0.25, "high": 0.35, "inputs": pairs}
    test |= {"model_written": 0, "earlier_attempts": 0, "items": [each | rates for each in items]}
    journal.emit(SearchEnded(stop_reason="rounds"))
    journal.emit(Confirmation(confirmation=test, initial_score=0.6, final_score=0.9))
    journal.emit(event(SkillResult, outcome="applied", applied=True, summary={}))
    journal.emit(Finished(cost={}))


def metric_run(folder: Path, rounds: int) -> None:
    rng = random.Random(0)
    about = {"goal": "Parse faster", "metric_name": "parse_ms", "unit": "ms", "direction": "lower"}
    journal = start(folder, "metric", rounds, event(MetricPlanned, **about))
    journal.emit(event(MetricBaseline, initial_score=100.0))
    best = 100.0
    for number in range(1, rounds + 1):
        status = "keep" if rng.random() < 0.1 else rng.choice(STATUSES)
        factor = {"keep": rng.uniform(0.95, 0.99), "discard": rng.uniform(1, 1.2), "checks_failed": rng.uniform(0.7, 1)}
        value = best * factor[status] if status in factor else None
        verdict = {"status": status, "decision": "kept" if status == "keep" else "reverted", "reason": REASONS[status]}
        diff = (
            f"diff --git a/parse.py b/parse.py\n@@ -1,20 +1,20 @@\n{prose(rng, 9, 20, '-')}\n{prose(rng, 9, 20, '+')}"
        )
        texts = {"mutation_description": prose(rng, 10), "hypothesis": prose(rng, 30), "detail": "", "diff": diff}
        values = {"metric": value, "gain": value and best - value, "metrics": {"rss_mb": 41}, "commit": "3fa91c2"}
        journal.emit(event(MetricRound, round_num=number, **verdict, **texts, **values))
        best = value if value and status == "keep" else best


def main(rounds: int) -> None:
    print(f"| Run of {rounds} rounds | Size | Writing (CPU) | Opening, median of {OPENINGS} | Slowest |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, open_browser() as browser:
        for kind, simulate in (("skill", skill_run), ("metric", metric_run)):
            folder, path = Path(scratch, kind), Path(scratch, f"{kind}.html")
            simulate(folder, rounds)
            began = time.process_time()
            size = path.write_bytes(page_of(changelog.load(folder)))
            writing = time.process_time() - began
            times = []
            for _ in range(OPENINGS):
                browser.get("about:blank")
                browser.get(path.as_uri())
                times.append(browser.execute_async_script(PAINTED) / 1000)
            print(f"| {kind} | {size / 1e6:.1f} MB | {writing:.2f} s | {median(times):.2f} s | {max(times):.2f} s |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
