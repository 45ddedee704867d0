"""pi's before and after hooks. What they print steers the next proposal; they cannot veto."""

import json
import os
import shlex

from autoresearch.metric.history import Header, History
from autoresearch.metric.session import Session
from autoresearch.metric.shell import Shell

TIMEOUT = 30
STEER_BYTES = 8192


async def run_hook(stage: str, session: Session, history: History, shell: Shell) -> str | None:
    """None if there is no such hook."""
    script = session.hook(stage)
    if not (script.is_file() and os.access(script, os.X_OK)):
        return None
    header = history.header or Header()
    last = history.entries[-1].model_dump(exclude_unset=True)
    payload = {
        "event": stage,
        "cwd": str(shell.folder),
        **({"next_run": history.run_count + 1, "last_run": last} if stage == "before" else {"run_entry": last}),
        "session": {
            "metric_name": header.metricName,
            "metric_unit": header.metricUnit,
            "direction": header.bestDirection,
            "baseline_metric": history.baseline,
            "best_metric": history.best(),
            "run_count": len(history.entries),
            "goal": header.name,
        },
    }
    name = f"run-{len(history.entries) - (stage == 'after')}-{stage}"
    ran = await shell.run(shlex.join(["bash", str(script)]), name, TIMEOUT, json.dumps(payload) + "\n")
    text = ran.stdout if ran.ok else f"The {stage} hook {ran.ending}.\n{ran.tail()}"
    return text.encode()[:STEER_BYTES].decode(errors="ignore").strip()
