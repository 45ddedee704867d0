"""How hard a model that thinks by default should think in each role, and how many tokens that may take."""

import re
from typing import Literal

Effort = Literal["low", "medium"]
AS_THE_USER_RUNS_IT = ("execute", "trigger")
INVENTIVE = ("mutate", "draft")
ROOM = {"low": 4000, "medium": 12_000, None: 12_000}


def effort(role: str) -> Effort | None:
    """None leaves the model's own default, which is what a skill meets in use."""
    return None if role in AS_THE_USER_RUNS_IT else "medium" if role in INVENTIVE else "low"


def room(role: str) -> int:
    return ROOM[effort(role)]


def claude_thinks(name: str) -> bool:
    """Claude does from version 5 on, under any gateway's name for it."""
    version = re.search(r"claude-[a-z]+-(\d{1,2})(?!\d)", name)
    return bool(version and int(version[1]) >= 5)
