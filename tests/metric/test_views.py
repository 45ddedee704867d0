"""What the report, the page and the terminal show of an experiment."""

import re

import pytest

from autoresearch import changelog, reporter
from autoresearch.core.errors import RunStopped
from autoresearch.core.journal import find_run
from autoresearch.report.html import page_of
from metric.toy import append, cost
from support.server import cli


@pytest.mark.parametrize("stopped", [False, True], ids=["finished", "stopped"])
def test_a_continued_experiment_is_shown_whole(toy, stopped):
    toy.run([cost(43), append("echo '<b>no such file' >&2; exit 1"), cost(7)])
    try:
        toy.run({4: cost(8), 5: "exit 1" if stopped else cost(9)}, max_iterations=5)
    except RunStopped:
        assert stopped
    log = changelog.load(find_run(toy.experiment.home))
    report, page = reporter.markdown(log), page_of(log).decode()
    assert (log["status"] == "stopped") == stopped and "from 100 to 7" in reporter.verdict(log)
    assert re.search(r"Kept changes\n\n- cost 43 \(100 → 43.*\n- cost 7 \(43 → 7, \w+\) \*\*best\*\*", report)
    assert "-COST=100\n+COST=7" in report and "```\n<b>no such file\n```" in report
    assert re.search(r'id="kept".*cost 43.*cost 7.*◎ best.*-COST=100.*\+COST=7.*id="chart"', page, re.DOTALL)
    assert re.findall(r'id="round-(\d)"', page) == list("54321"[stopped:]) and "&lt;b&gt;no such file</pre>" in page


def test_a_korean_run_speaks_korean(toy):
    toy.leave_work_unfinished()
    notes = []

    def listen(event):
        notes.extend(filter(None, [getattr(event, name, "") for name in ("text", "detail", "message")]))

    steps = [cost(90), append("exit 1"), cost(90), cost("nan"), cost(13), "exit 1"]
    with pytest.raises(RunStopped, match="3번 연속 실패"):
        toy.execute(listen, **toy.options(steps, lang="ko", guard="bash -n src/*lib.sh && ! grep -q 13 src/*lib.sh"))
    assert len(notes) >= 9 and all(re.search("[가-힣]", note.replace("내 프로젝트", "")) for note in notes)
    assert "정리했습니다" in cli("metric", "clear", cwd=toy.root).stdout
