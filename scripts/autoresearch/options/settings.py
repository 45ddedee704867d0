"""Settings that are no option of any command: secrets and prices. They never enter a journal."""

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from autoresearch.options.base import Options


class PriceSetting(BaseModel):
    """US dollars a million tokens. Cache writes default to 1.25 times `input`, and reads to a tenth."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_write: float | None = Field(None, ge=0)
    cache_read: float | None = Field(None, ge=0)


class Settings(Options):
    anthropic_api_key: SecretStr | None = None
    """The key for the Messages API. Also read from ANTHROPIC_API_KEY."""
    anthropic_base_url: str | None = None
    """Another server that speaks the Messages API. Also read from ANTHROPIC_BASE_URL."""
    prices: dict[str, PriceSetting] = {}
    """Prices by model, in place of the built-in ones."""
