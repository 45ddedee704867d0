"""The page on which the user judges pairs blind. Only the server knows which output is on which side."""

import hmac

from autoresearch.changelog import Changelog
from autoresearch.report.frame import framed
from autoresearch.report.text_layout import blocks
from autoresearch.skill.review import facts, preferences, sentences


def sides(secret: bytes, pair: str) -> tuple[str, str]:
    """The versions that are shown first and second."""
    return ("before", "after") if hmac.digest(secret, pair.encode(), "sha256")[0] % 2 else ("after", "before")


def blind_page(log: Changelog, version: str, address: str, secret: bytes) -> bytes:
    pairs, chosen = preferences.pairs_to_judge(facts.confirmation(log)), log.get("preferences", {})
    judged = [key for key in chosen if key in pairs]
    key = next((key for key in pairs if key not in chosen), None)
    values = {
        "run": log["run_id"],
        "address": address,
        "judged": judged,
        "total": len(pairs),
        "key": key,
        "input": key and pairs[key]["input"],
        "outputs": key and [pairs[key][side] for side in sides(secret, key)],
        "tallies": [] if key else sentences.tallies(log),
    }
    return framed("report/page/blind.html.j2", log["lang"], log["skill_name"], version, blocks=blocks, **values)
