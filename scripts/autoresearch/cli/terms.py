"""The journal's own names, such as `on_trial`, as the terminal shows them. One that has no phrase is shown as it is."""

from contextlib import suppress

from autoresearch.core.phrases import say


def term(lang: str, name: object, prefixes: tuple[str, ...] = ("term_", "metric_status_")) -> str:
    """For a state, a phase, a verdict, an outcome or a reason to stop."""
    for prefix in prefixes:
        with suppress(KeyError):
            return say(lang, prefix + str(name).replace(" ", "_"))
    return str(name).replace("_", " ")


def verdict_reason(lang: str, name: object, of_metric: bool) -> str:
    """In English the name is clear enough, and shorter than the report's phrase."""
    return term(lang, name, () if lang == "en" else ("metric_reason_",) if of_metric else ("reason_",))
