import copy
import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selenium.webdriver.common.by import By

from autoresearch import RunOptions, changelog, optimize
from autoresearch.core.events import Stopped
from autoresearch.core.journal import find_run, read_events
from autoresearch.report.diffs import diff_lines, edit_diff
from autoresearch.report.html import page_of
from autoresearch.report.skill_view import _points
from autoresearch.report.text_layout import blocks
from autoresearch.skill.review.advice import advice
from autoresearch.skill.review.sentences import signed
from autoresearch.skill.score import corrections
from autoresearch.skill_executor import MadeFile, Output, Step
from benchmarks.page import metric_run, skill_run
from support.model import ScriptedBackend, ScriptedModel, make_skill

MARKUP = '</pre></title><script>document.title="ran"</script><img src=x onerror=alert(1)>{{ 1 + 1 }} $x$ 한글 "\''


def run(skill, model=None, /, **options):
    return optimize(RunOptions(skill=str(skill), seed=1, **options), backend=ScriptedBackend(model)).changelog


def every(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """The changelog and the page of a long run of each kind."""
    runs = {}
    for kind, simulate in (("skill", skill_run), ("metric", metric_run)):
        folder = tmp_path_factory.mktemp("runs") / kind
        simulate(folder, 500)
        log = changelog.load(folder)
        runs[kind] = log, page_of(log | {"lang": "ko"})
    return runs


def test_a_skill_run_shows_why(skill, show):
    log = run(skill)
    browser = show(page_of(log))
    assert every(browser, ".verdict.good")[0].text.startswith("Applied to SKILL.md: a gain of +")
    assert [chart.is_displayed() for chart in every(browser, "#chart svg")] == [True, False]
    assert len(every(browser, "#grid td .better")) == 3 * log["confirmation"]["pairs"]
    assert not every(browser, "script, button, input, form, dialog")

    before, after = every(browser, "#input-3 .sides > div")
    assert not after.is_displayed()
    every(browser, "#grid a[href='#input-3']")[0].click()
    assert before.rect["y"] == after.rect["y"] and before.rect["x"] < after.rect["x"]
    assert "It lacks 'alpha'." in before.text and "alpha" in after.find_element(By.CLASS_NAME, "text").text


@pytest.mark.parametrize(("width", "on_first_screen"), [(1280, "#example .sides .text"), (360, "#kept .added")])
def test_the_verdict_the_kept_edits_and_a_pair_come_first(skill, show, width, on_first_screen):
    browser = show(page_of(run(skill)), width)
    assert sorted(texts(browser, ".edit .added")) == ["+Say alpha.", "+Say beta.", "+Say gamma."]
    tops = [every(browser, part)[0].rect["y"] for part in ("#verdict", "#kept", "#example", ".tiles", "#chart")]
    box = every(browser, on_first_screen)[0].rect
    assert tops == sorted(tops) and box["y"] + box["height"] < 800


def test_every_pair_is_there_and_the_worse_come_first(simulated):
    log = copy.deepcopy(simulated["skill"][0]) | {"rounds": [], "baseline": None}
    pairs = log["confirmation"]["inputs"]
    pairs[-1]["before"]["score"], pairs[-1]["after"]["score"] = 1.0, 0.0
    shown = re.findall(r"Input (input-\d+)", page_of(log).decode().partition('id="outputs"')[2])
    changes = {pair["id"]: round(pair["after"]["score"] - pair["before"]["score"], 6) for pair in pairs}
    assert shown[0] == "input-127" and sorted(shown) == sorted(changes)
    assert [changes[name] for name in shown] == sorted(changes.values())


def test_a_long_markdown_output_is_whole_and_keeps_its_columns(skill, show):
    table = "| Plan | Price | Note |\n|---|--:|---|\n| 기본 요금제 | $5 | a \\| b |\n| <b>Pro</b> | $50 | [x](y) |\n"
    long = "# Title\n\n" + table + "\n```\n" + "x = 1  " * 40 + "\n```\n" + "A line.\n" * 200 + "The end."
    log = run(skill)
    for pair in log["confirmation"]["inputs"]:
        pair["after"]["output"] = long
    browser = show(page_of(log), width=360)
    output = every(browser, "#example .sides .text")[1]
    assert output.get_property("textContent") == long and not output.find_elements(By.CSS_SELECTOR, "a, b, h1")
    assert output.get_property("scrollHeight") == output.get_property("clientHeight") > 4000
    rows = [row.find_elements(By.TAG_NAME, "span") for row in output.find_elements(By.CSS_SELECTOR, ".table > div")]
    [columns] = {tuple(cell.rect["x"] for cell in row) for row in rows}
    assert (len(rows), len(set(columns))) == (4, 3)
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360


@given(st.text("|-: `~\\\n\ta\r"))
def test_laying_a_text_out_loses_no_character(text):
    pieces = (block.rows if block.kind == "table" else [block.lines] for block in blocks(text))
    assert "".join("".join(piece) for rows in pieces for row in rows for piece in row) == text


def test_a_tables_cells_show_their_words_without_the_bars():
    [table] = blocks("| A | B \\| |\n|:--|--:|\n|| -1 |\nx | y\\|")
    assert [[cell.words for cell in row] for row in table.rows] == [["A", "B \\|"], ["", ""], ["", "-1"], ["x", "y\\|"]]


@pytest.mark.parametrize(("answers", "acted"), [(("Done.\n", "Other"), False), (("Done.", "Done."), True)])
def test_a_correction_is_shown_on_its_own_output_and_no_other(skill, show, answers, acted):
    log = run(skill)
    pair = log["confirmation"]["inputs"][0]
    for side, answer in zip(("before", "after"), answers, strict=True):
        steps = (Step("tool", "", "Bash", {"command": side}),) * acted
        pair[side] |= Output(answer, transcript=steps).as_json() | {"output": answer}
    corrections.add(skill, pair["before"], pair["input"], "beta", True, "It has it.")
    log["confirmation"]["inputs"] = [pair]
    browser = show(page_of(log | {"corrections": [each.model_dump() for each in corrections.load(skill)]}))
    assert ["It has it." in side for side in texts(browser, "#example .sides > div")] == [True, False]


def test_the_rest_of_a_harmful_proposal_is_not_recommended(skill):
    log = run(skill) | {"edits_applied": [1], "applied_edits": [1], "standing": "applied"}
    log["confirmation"] |= {"outcome": "required_item_worse", "required_worse": ["beta"]}
    [step] = advice(log)
    assert "beta" in step.text and step.command.startswith("autoresearch undo")
    assert not re.search(rb'<input[^>]* checked|id="apply"', page_of(log, "served"))


def test_a_bound_near_zero_shows_its_side():
    assert list(map(signed, (0.00046, -0.003, -0.0, 1e-17, 0.126))) == ["+0.0005", "-0.003", "+0.00", "+0.00", "+0.13"]


def test_an_agents_transcript_and_files_are_shown(skill, show):
    log = run(skill)
    steps = (Step("tool", MARKUP, "Bash", {"command": "ls <dir>"}, failed=True), Step("user", "Use March."))
    files = {"out/<i>.csv": MadeFile(4, "a,b\n", True), "chart.png": MadeFile(2048, None, True)}
    files["old.txt"] = MadeFile(0, None, made=False, deleted=True)
    for pair in log["confirmation"]["inputs"]:
        pair["after"] |= Output("", transcript=steps, files=files, turns=3, tokens=1200).as_json()
        pair["before"] |= {"turns": 5, "tokens": 2000}
    browser = show(page_of(log))
    shown = texts(browser, "#example")[0]
    for part in (
        MARKUP,
        "ls <dir>",
        "Use March.",
        "out/<i>.csv",
        "a,b",
        "chart.png (2,048 bytes)",
        "3 turns",
        "old.txt",
    ):
        assert part in shown
    assert "5.0 → 3.0 turns, 2,000 → 1,200 tokens" in texts(browser, "#method")[0] and not every(browser, "img")


def test_a_metric_run_tells_its_statuses_apart(simulated, show):
    log, text = simulated["metric"]
    browser = show(text)
    looks = browser.execute_script(
        """return [...document.querySelectorAll('.wide a')].map(link => {
            const mark = link.querySelector('use, path'), style = getComputedStyle(mark);
            return [link.getAttribute('href'), style.fill + style.stroke + mark.getAttribute('xlink:href')]})"""
    )
    statuses = {f"#round-{entry['round_num']}": entry["status"] for entry in log["rounds"]}
    assert len(looks) == 500 and len({(statuses[link], look) for link, look in looks}) == 6
    assert len({look for _, look in looks}) == 6
    assert f"실행 실패 {Counter(statuses.values())['crash']}" in every(browser, ".legend")[0].text

    last_kept = [link for link, status in statuses.items() if status == "keep"][-1]
    every(browser, f".wide a[href='{last_kept}']")[0].click()
    assert every(browser, f"{last_kept} .diff")[0].is_displayed()


@pytest.mark.parametrize("kind", ["skill", "metric"])
def test_500_rounds_fit_a_phone_in_the_dark_and_fetch_nothing(simulated, show, kind):
    text = simulated[kind][1]
    assert len(text) < 3_000_000 and b"<script" not in text and not re.search(rb"https?://", text)
    colors = "return [getComputedStyle(document.body).color, getComputedStyle(document.querySelector('svg text')).fill]"
    light = show(text).execute_script(colors)
    browser = show(text, width=360, scheme="dark")
    assert all(one != other for one, other in zip(light, browser.execute_script(colors), strict=True))
    assert len(texts(browser, "#edits details")) == 500 and texts(browser, "html[lang=ko]")
    assert [chart.is_displayed() for chart in every(browser, "#chart svg")] == [False, True]
    browser.execute_script("document.querySelector('#edits details').open = true")
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360


def test_inputs_outputs_edits_and_reasons_stay_text(tmp_path, show):
    class Marked(ScriptedModel):
        def execute(self, system, prompt):
            return f"\n{MARKUP} {super().execute(system, prompt)} {'w' * 500}"

        def judge(self, system, prompt):
            return {"items": [each | {"feedback": MARKUP} for each in super().judge(system, prompt)["items"]]}

        def mutate(self, system, prompt):
            return {"edits": [each | {"description": MARKUP} for each in super().mutate(system, prompt)["edits"]]}

        def write(self, system, prompt):
            return {"inputs": [{"text": MARKUP + each["text"]} for each in super().write(system, prompt)["inputs"]]}

    checklist = json.dumps({"items": [{"id": "alpha", "question": MARKUP}]}, ensure_ascii=False)
    log = run(make_skill(tmp_path, "<b>&", inputs=3, checklist=checklist), Marked())
    browser = show(page_of(log), width=360)
    assert browser.title == "<b>& · autoresearch" and not every(browser, "img, script")
    pairs = [
        [each["input"], each["before"]["output"], each["after"]["output"]] for each in log["confirmation"]["inputs"]
    ]
    assert texts(browser, "#input-1 .text") in pairs
    assert texts(browser, "#input-1 .reasons li")[0].count(MARKUP) == 2 and MARKUP in texts(browser, "#edits .what")
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360


def test_a_metric_runs_texts_stay_text(simulated, show):
    log = simulated["metric"][0]
    marked = dict.fromkeys(("mutation_description", "hypothesis", "detail", "diff"), MARKUP + "\udcff")
    log = log | dict.fromkeys(("goal", "metric_name", "unit"), MARKUP) | {"rounds": [log["rounds"][0] | marked]}
    browser = show(page_of(log))
    assert not every(browser, "img, script") and MARKUP[:100] in texts(browser, "svg title")[0]


@pytest.mark.parametrize("options", [{"strategy": "simple", "lang": "ko"}, {"model": "free", "apply": "never"}])
def test_a_run_has_a_page_at_every_stage(skill, options):
    run(skill, **options)
    events = read_events(find_run(skill / "evals"))
    stages = {event.stored_as: end for end, event in reversed(list(enumerate(events, 1)))}
    pages = {name: page_of(changelog.build(events[:end])).decode() for name, end in stages.items()}
    assert "<svg" not in pages["started"] and "<svg" in pages["estimate"] and 'id="grid"' in pages["baseline"]
    assert ("autoresearch apply" in pages["finished"]) == ("apply" in options)
    stop = Stopped(time="2027-01-04T00:00:00Z", cost={}, reason="error", message="The key was refused.")
    assert b"The key was refused." in page_of(changelog.build([*events[:2], stop]))


def test_the_chart_starts_at_the_score_that_the_baseline_measured(skill):
    log = run(skill)
    assert _points(log)[0].score == log["baseline"]["score"] != log["estimates"][0]["score"]


def test_a_removed_rule_is_not_taken_for_a_header():
    lines = diff_lines(edit_diff("a\n-- b\n", "a\n++ c"))
    assert lines.shown == [("same", " a"), ("removed", "--- b"), ("added", "+++ c")]
    assert diff_lines("+x\n" * 450).left_out == 50
