"""Read a journal of format 1 as one of format 2. What is of format 2 already passes unchanged."""

from collections.abc import Iterator

from autoresearch.core.events import Json


def migrated(records: list[Json]) -> Iterator[Json]:
    """Format 1 nested an event's findings under `facts`, and gave the events of both kinds of run the same names."""
    kind = records[0]["kind"]
    for record in records:
        name, facts = record["event"], record.pop("facts", {})
        stamp = {"time": record["time"], "spent": record["spent"]}
        if name == "started" and facts:
            facts.pop("confirmation", None)
            yield record
            yield {"event": f"{kind}_planned"} | stamp | facts
        elif name == "finished" and facts:
            cost = facts.pop("cost")
            yield {"event": f"{kind}_result"} | stamp | facts
            yield record | {"cost": cost}
        elif kind == "metric" and name in ("baseline", "round"):
            yield record | facts | {"event": f"metric_{name}"}
        else:
            yield record | facts
