"""What a model's tokens cost."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from math import ceil
from typing import Any, Literal

from autoresearch.config.options.saved import PriceSetting
from autoresearch.models.backend import Usage

TIER_STEP = 1000
"""Price tiers start at multiples of this many prompt tokens. `calc_price` is too slow to ask for every call."""
GATEWAYS = ("anthropic", None, "openrouter", "aws")
"""The price lists in which a gateway's name for a model may be. None has genai-prices tell the maker by the name."""


@dataclass(frozen=True)
class Price:
    rates: Any
    """A `ModelPrice` of genai-prices, which knows its tiers. None for a free model."""
    source: Literal["settings", "list", "dearest", "free"]
    share: float = 1
    _by_length: dict[tuple[int, bool], list[float]] = field(default_factory=dict, compare=False, repr=False)

    def of(self, usage: Usage, hour_cache: bool = False) -> float:
        """In US dollars."""
        if self.rates is None:
            return 0.0
        key = TIER_STEP * max(1, ceil(usage.prompt / TIER_STEP)), hour_cache
        if key not in self._by_length:
            self._by_length[key] = self._a_token(*key)
        input, output, write, read = self._by_length[key]
        cached = usage.cache_write * write + usage.cache_read * read
        return (usage.input * input + usage.output * output + cached) * self.share

    def _a_token(self, prompt: int, hour_cache: bool) -> list[float]:
        """The price of each kind of token, in a prompt of this length."""
        import genai_prices

        def total(**tokens: int) -> Decimal:
            return self.rates.calc_price(genai_prices.Usage(input_tokens=prompt, **tokens))["total_price"]

        write = total(cache_write_tokens=prompt, cache_write_1h_tokens=prompt * hour_cache)
        totals = total(), total(output_tokens=prompt) - total(), write, total(cache_read_tokens=prompt)
        return [float(each / prompt) for each in totals]

    @property
    def input(self) -> float:
        """Dollars a million tokens, in a short prompt."""
        return round(self.of(Usage(input=1)) * 1e6, 9)

    @property
    def output(self) -> float:
        return round(self.of(Usage(output=1)) * 1e6, 9)

    @property
    def in_batch(self) -> Price:
        return replace(self, share=0.5)


FREE = Price(None, "free")


def from_setting(own: PriceSetting) -> Price:
    from genai_prices.types import ModelPrice

    write = own.input * 1.25 if own.cache_write is None else own.cache_write
    read = own.input / 10 if own.cache_read is None else own.cache_read
    rates = {"input": own.input, "output": own.output, "cache_write": write, "cache_read": read}
    rates["cache_write_1h"] = max(write, own.input * 2)
    return Price(ModelPrice(**{f"{name}_mtok": Decimal(str(rate)) for name, rate in rates.items()}), "settings")


def listed(name: str, providers: Iterable[str | None] = GATEWAYS) -> Price | None:
    """The price in the first of these providers' lists that has the model."""
    import genai_prices

    for provider in providers:
        with suppress(LookupError):
            rates = genai_prices.calc_price(genai_prices.Usage(), name, provider_id=provider).model_price
            if rates.output_mtok is not None or name.endswith(":free"):
                return Price(rates, "list")
    return None


def newest_of(line: str) -> str | None:
    """The newest listed Claude model of a line, such as sonnet."""
    names = [model.id for model in _claude_models() if model.id.startswith(f"claude-{line}-")]
    return max(names, key=lambda name: [int(part) for part in name.split("-") if part.isdigit()], default=None)


@cache
def dearest() -> Price:
    """For a model with no known price, so that the cap still holds."""
    every = (Price(model.get_prices(datetime.now(UTC)), "dearest") for model in _claude_models())
    return max(every, key=lambda price: price.output)


def price_of(model: str, saved: dict[str, PriceSetting]) -> Price:
    """The price of a model of which only the name is known."""
    return from_setting(saved[model]) if model in saved else listed(model) or dearest()


def _claude_models() -> list[Any]:
    from genai_prices.data_snapshot import get_snapshot

    return next(provider for provider in get_snapshot().providers if provider.id == "anthropic").models
