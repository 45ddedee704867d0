"""What a model's tokens cost."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from autoresearch.config.options.saved import PriceSetting
from autoresearch.models.backend import Usage

Source = Literal["settings", "list", "dearest", "free"]


@dataclass(frozen=True)
class Price:
    """US dollars a million tokens."""

    input: float
    output: float
    cache_write: float
    cache_read: float
    source: Source

    def of(self, usage: Usage) -> float:
        cached = usage.cache_write * self.cache_write + usage.cache_read * self.cache_read
        return (usage.input * self.input + usage.output * self.output + cached) / 1e6


def _price(input: float, output: float, write: float | None, read: float | None, source: Source) -> Price:
    return Price(input, output, input * 1.25 if write is None else write, input / 10 if read is None else read, source)


@cache
def _list_prices(model: str) -> tuple[Any, Source]:
    from genai_prices.data_snapshot import get_snapshot

    anthropic = next(provider for provider in get_snapshot().providers if provider.id == "anthropic")
    now = datetime.now(UTC)
    family = [each for each in anthropic.models if each.id.startswith(f"claude-{model}-")]
    # Claude Code takes a family's name, such as sonnet, for its newest model.
    if known := anthropic.find_model(model) or max(family, key=lambda each: _version(each.id), default=None):
        return known.get_prices(now), "list"
    every = (each.get_prices(now) for each in anthropic.models)
    return max(every, key=lambda prices: _rate(prices.output_mtok, 0) or 0), "dearest"


def _version(model: str) -> list[int]:
    return [int(part) for part in model.split("-") if part.isdigit()]


def _rate(rate: Any, prompt_tokens: int) -> float | None:
    """Some models charge more for every token once the prompt passes a length."""
    if hasattr(rate, "tiers"):
        rate = next((tier.price for tier in reversed(rate.tiers) if prompt_tokens > tier.start), rate.base)
    return None if rate is None else float(rate)


def price_of(model: str, saved: dict[str, PriceSetting], prompt_tokens: int = 0) -> Price:
    """The settings' price, else the list price. An unlisted Claude model counts as the dearest, any other as free."""
    if own := saved.get(model):
        return _price(own.input, own.output, own.cache_write, own.cache_read, "settings")
    if "claude" not in model.lower() or model.startswith("local:"):
        return _price(0, 0, 0, 0, "free")
    prices, source = _list_prices(model.removeprefix("claude-code:").removesuffix("[1m]"))
    rates = (prices.input_mtok, prices.output_mtok, prices.cache_write_mtok, prices.cache_read_mtok)
    input, output, write, read = (_rate(rate, prompt_tokens) for rate in rates)
    return _price(input or 0, output or 0, write, read, source)
