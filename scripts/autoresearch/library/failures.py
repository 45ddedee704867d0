"""Which failures leave the other skills their turn."""

from autoresearch.core.errors import BudgetExhausted, RunStopped
from autoresearch.models.backend import Refusal, TooLong


def is_the_models(error: Exception) -> bool:
    """A model refused a request, had no room for it, or kept answering it badly. The skill's files may be in order."""
    return isinstance(error, Refusal | TooLong) or getattr(error, "reason", None) == "bad_reply"


def stops_all(error: Exception) -> bool:
    """The cap, the key or the server: the next skill would meet it too."""
    of_one_skill = is_the_models(error) or getattr(error, "reason", None) in ("checklist", "baseline")
    return isinstance(error, BudgetExhausted | RunStopped) and not of_one_skill
