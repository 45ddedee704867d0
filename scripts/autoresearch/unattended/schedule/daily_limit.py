"""The daily limit. Unattended runs take turns, so each knows what is left, and none starves behind a reservation."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date

from autoresearch.capturing import records
from autoresearch.config.options import Settings
from autoresearch.config.options.layers import CallOptions
from autoresearch.core.errors import RunStopped
from autoresearch.core.files import state_dir
from autoresearch.core.phrases import say
from autoresearch.models.backend import Reply, Usage
from autoresearch.models.backends.claude_code import PREFIX as SUBSCRIPTION
from autoresearch.models.ledger import Call, Ledger
from autoresearch.unattended import daily
from autoresearch.unattended.daily import Spend

ROUNDING = 1e-9


class DayBudget:
    """What is left of the day on which a turn began. A run that passes midnight counts toward that day."""

    def __init__(self, day: date) -> None:
        saved, spent = Settings(), daily.spent(day)
        self._day = day
        self.limit = Spend(saved.daily_cost, saved.daily_calls)
        self.left = Spend(saved.daily_cost - spent.dollars, saved.daily_calls - spent.calls)

    def covers(self, amount: Spend) -> bool:
        return amount.dollars <= max(self.left.dollars, 0) + ROUNDING and amount.calls <= max(self.left.calls, 0)

    def charge(self, amount: Spend) -> None:
        if any(amount):
            daily.charge(self._day, amount)
            self.left = Spend(self.left.dollars - amount.dollars, self.left.calls - amount.calls)


@contextmanager
def turn(on_wait: Callable[[], None]) -> Iterator[DayBudget]:
    folder = state_dir() / "daily"
    with ExitStack() as held:
        try:
            held.enter_context(records.locked(folder, wait=False))
        except BlockingIOError:
            on_wait()
            held.enter_context(records.locked(folder))
        yield DayBudget(date.today())


class DailyLedger(Ledger):
    """Also charges the day. A new run's cap already fits in what is left; this stops a resumed one, resumably."""

    def __init__(self, options: CallOptions, budget: DayBudget, lang: str) -> None:
        super().__init__(options.max_cost, options.max_calls)
        self._budget, self._lang = budget, lang
        self._refusal: RunStopped | None = None
        self._charged: set[tuple[str, int]] = set()

    async def reserve(self, key: str, model: str, cost: float, most: Usage) -> Call:
        if self._refusal:
            raise self._refusal
        call = await super().reserve(key, model, cost, most)
        amount = Spend(cost, int(model.startswith(SUBSCRIPTION)))
        try:
            if not self._budget.covers(amount):
                message = say(self._lang, "notice_daily_limit")
                self._refusal = RunStopped(message, reason="daily_limit")
                super().settle(call, 0, error=message)
                raise self._refusal
            self._budget.charge(amount)
            self._charged.add((call.key, call.attempt))
        except BaseException:
            self.release(call)
            raise
        return call

    def charge(self, key: str, model: str, cost: float, most: Usage) -> None:
        super().charge(key, model, cost, most)
        self._budget.charge(Spend(cost, int(model.startswith(SUBSCRIPTION))))

    def settle(self, call: Call, cost: float, reply: Reply | None = None, error: str | None = None) -> None:
        reserved = call.cost
        super().settle(call, cost, reply, error)
        if (call.key, call.attempt) not in self._charged:  # of a batch that an earlier start sent, and was charged for
            return
        unserved = call.model.startswith(SUBSCRIPTION) and reply is None
        self._budget.charge(Spend(cost - reserved, -int(unserved)))
