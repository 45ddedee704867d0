"""pi's before and after hooks. What they print steers the next proposal; they cannot veto."""

import json
import os
import shlex
from pathlib import Path

from autoresearch.metric.pi.history import History, Segment
from autoresearch.metric.pi.session import Session

TIMEOUT = 30
STEER_BYTES = 8192


def command(stage: str, session: Session) -> str | None:
    """None if there is no such hook."""
    script = session.hook(stage)
    return (
        shlex.join(["bash", os.path.relpath(script, session.folder)])
        if script.is_file() and os.access(script, os.X_OK)
        else None
    )


def standard_input(stage: str, cwd: Path, history: History) -> str:
    segment = history.segment or Segment()
    last = history.entries[-1].model_dump(exclude_unset=True)
    payload = {
        "event": stage,
        "cwd": str(cwd),
        **({"next_run": history.run_count + 1, "last_run": last} if stage == "before" else {"run_entry": last}),
        "session": {
            "metric_name": segment.metricName,
            "metric_unit": segment.metricUnit,
            "direction": segment.bestDirection,
            "baseline_metric": history.baseline,
            "best_metric": history.best(),
            "run_count": len(history.entries),
            "goal": segment.name,
        },
    }
    return json.dumps(payload) + "\n"


def advice(text: str) -> str:
    return text.encode()[:STEER_BYTES].decode(errors="ignore").strip()
