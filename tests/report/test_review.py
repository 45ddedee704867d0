"""The served page in real browsers, from the click to the bytes on disk."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from autoresearch import RunOptions, optimize
from autoresearch.cli.report import report
from autoresearch.core.events import Progress
from autoresearch.core.journal import Journal, find_run, read_events
from autoresearch.core.locks import lock_home
from autoresearch.core.skill_events import Baseline
from autoresearch.skill import applying
from autoresearch.skill.score import corrections
from autoresearch.skill_loader import load_skill
from support.model import SKILL, ScriptedBackend, ScriptedModel


def run(skill, model=None):
    return optimize(RunOptions(skill=str(skill), apply="never", seed=1), backend=ScriptedBackend(model)).changelog


def one(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def until(browser, selector, text):
    script = "return document.querySelector(arguments[0])?.textContent.includes(arguments[1])"
    WebDriverWait(browser, 60, 0.05).until(lambda _: browser.execute_script(script, selector, text), f"no {text!r}")


def click(browser, selector, then):
    one(browser, selector).click()
    until(browser, "#said", then)
    browser.execute_script("document.querySelector('#said').click()")


def test_ticked_edits_are_applied_undone_and_rejected(skill, serve, browser):
    added = {entry["round_num"]: entry["new_text"] for entry in run(skill)["rounds"]}
    browser.get(serve(skill))
    one(browser, "#edit-2 input").click()
    click(browser, "#apply", "not itself confirmed")
    assert (skill / "SKILL.md").read_text() == f"{SKILL}\n{added[1]}\n\n{added[3]}\n"
    assert one(browser, "#verdict").text.startswith("The edits applied (1,3)")

    click(browser, "#reject", "Tick at least one")
    one(browser, "#edit-2 input").click()
    click(browser, "#reject", "Rejected: 2")
    assert [edit.new_text for edit in applying.rejected_edits(load_skill(str(skill)))] == [added[2]]
    click(browser, "#undo", "restored")
    assert (skill / "SKILL.md").read_text() == SKILL and "Rejected" in one(browser, "#edit-2").text


def test_a_verdict_is_marked_wrong_with_a_note(skill, serve, browser, capsys):
    run(skill)
    browser.get(serve(skill))
    assert len(browser.find_elements(By.CSS_SELECTOR, "#example .reasons button")) == 4  # alpha is checked by code
    one(browser, "#example .reasons button").click()
    one(browser, "#note").send_keys("1 = 맞다 <b>")
    click(browser, "dialog .main", "corrections.yaml")
    [saved] = corrections.load(skill)
    assert (saved.item, saved.passed, saved.note, saved.output) == ("beta", True, "1 = 맞다 <b>", "Note:")
    assert "1 = 맞다 <b>" in one(browser, "#example .yours").text and not one(browser, "dialog").is_displayed()

    asked = one(browser, ".question").get_attribute("id")
    click(browser, ".question [data-action=correct]", "corrections.yaml")
    assert not browser.find_elements(By.ID, asked) and len(corrections.load(skill)) == 2
    report(str(skill))
    assert "| beta | 1/2 |" in capsys.readouterr().out


def test_pairs_are_judged_blind_with_the_keyboard(skill, serve, browser, capsys):
    count = run(skill)["confirmation"]["pairs"]
    browser.get(serve(skill))
    one(browser, "#judge-blind").click()

    def press(key, judged):
        ActionChains(browser).send_keys(key).perform()
        until(browser, "#count", f"{judged} of {count}")

    until(browser, "#count", f"0 of {count}")
    press("=", 1)
    press(Keys.BACKSPACE, 0)
    for judged in range(1, count + 1):
        source = one(browser, "main").get_attribute("outerHTML").lower()
        assert "before" not in source and "after" not in source
        first_is_result = "alpha" in one(browser, ".sides .text").text
        press(Keys.ARROW_LEFT if first_is_result == (judged > 2) else Keys.ARROW_RIGHT, judged)
    report(str(skill))
    tally = f"you preferred the result in {count - 2} pairs, the original in 2, and neither in 0"
    assert tally in capsys.readouterr().out and tally in one(browser, "main").text


READING = """
const output = document.querySelectorAll("#baseline-2 .text")[1];
return [Math.round(output.getBoundingClientRect().top), output.textContent, getSelection().toString(),
        document.activeElement.textContent];
"""


def test_what_is_being_read_stays_as_it_is_through_a_whole_run(skill, serve, browser):
    class Long(ScriptedModel):
        def execute(self, system, prompt):
            return f"{super().execute(system, prompt)} on {prompt}\n" + "A line.\n" * 80

    run(skill, Long())
    folder = find_run(skill / "evals")
    events, hidden = read_events(folder), folder.rename(skill / "run")
    (hidden / "journal.jsonl").unlink()
    browser.get(serve(skill))
    until(browser, "#verdict", "Waiting for a run")

    def place(kind):
        return next(n for n, event in enumerate(events) if isinstance(event, kind))

    def play(start, end, selector, text):
        for event in events[start:end]:
            journal.emit(event)
        browser.execute_script("catchUp()")
        until(browser, selector, text)

    confirming = next(n for n, each in enumerate(events) if isinstance(each, Progress) and each.phase == "confirmation")
    with lock_home(skill / "evals"):
        journal = Journal(hidden.rename(folder), lambda: 0)
        journal.start(*events[:2])
        play(2, place(Baseline) + 1, "#baseline", "A line.")
        assert "measuring the baseline" in one(browser, "#phase").text and one(browser, ".live").is_displayed()
        one(browser, "#baseline details:nth-of-type(2) summary").click()
        browser.execute_script(
            """const output = document.querySelectorAll("#baseline-2 .text")[1];
            getSelection().selectAllChildren(output);
            scrollBy(0, output.getBoundingClientRect().top + 400);"""
        )
        reading = browser.execute_script(READING)
        assert reading[0] == pytest.approx(-400, abs=1) and "A line." in reading[2] and "subject" in reading[3]
        play(place(Baseline) + 1, confirming + 1, "#phase", "in the confirmation")
        assert browser.execute_script(READING) == [pytest.approx(reading[0], abs=1), *reading[1:]]
        play(confirming + 1, None, "#verdict", "Saved as a proposal")
    run(skill)
    play(0, 0, "header", "Go to the newest run")
    assert browser.execute_script(READING) == [pytest.approx(reading[0], abs=2), *reading[1:]]
    assert not browser.find_elements(By.CSS_SELECTOR, ".live")
