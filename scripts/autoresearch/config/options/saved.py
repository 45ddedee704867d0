"""Settings that are no option of any command: secrets, prices and unattended rules. They never enter a journal."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

from autoresearch.config.options.layers import Options
from autoresearch.config.rules import Mode, Rules, allowed_hours

RULES = Rules()


class PriceSetting(BaseModel):
    """US dollars a million tokens. Cache writes default to 1.25 times `input`, and reads to a tenth."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_write: float | None = Field(None, ge=0)
    cache_read: float | None = Field(None, ge=0)


class Settings(Options):
    never_saved = Options.never_saved - {"batch"}

    anthropic_api_key: SecretStr | None = None
    """The key for the Messages API. Also read from ANTHROPIC_API_KEY."""
    anthropic_auth_token: SecretStr | None = None
    """A gateway's bearer token, in place of that key. Also read from ANTHROPIC_AUTH_TOKEN."""
    anthropic_base_url: str | None = None
    """Another server that speaks the Messages API. Also read from ANTHROPIC_BASE_URL."""
    openai_api_key: SecretStr | None = None
    """The key for openai: models. Also read from OPENAI_API_KEY."""
    openai_base_url: str | None = None
    """Another OpenAI-compatible server, with its /v1. Also read from OPENAI_BASE_URL."""
    google_api_key: SecretStr | None = None
    """The key for google: models. Also read from GOOGLE_API_KEY and GEMINI_API_KEY."""
    google_base_url: str | None = None
    """A gateway to the Gemini API. Also read from GOOGLE_GEMINI_BASE_URL."""
    ollama_api_key: SecretStr | None = None
    """The key of an Ollama server that needs one. Also read from OLLAMA_API_KEY."""
    ollama_base_url: str | None = None
    """Where Ollama is, if not at localhost:11434. Also read from OLLAMA_BASE_URL and OLLAMA_HOST."""
    openrouter_api_key: SecretStr | None = None
    """The key for openrouter: models. Also read from OPENROUTER_API_KEY."""
    openrouter_base_url: str | None = None
    """Another address of OpenRouter. Also read from OPENROUTER_BASE_URL."""
    bedrock_api_key: SecretStr | None = None
    """A Bedrock API key, in place of AWS credentials. Also read from AWS_BEARER_TOKEN_BEDROCK."""
    bedrock_base_url: str | None = None
    """Another endpoint of Bedrock. Also read from AWS_ENDPOINT_URL_BEDROCK_RUNTIME."""
    aws_region: str | None = None
    """The region of bedrock: models. Also read from AWS_REGION and AWS_DEFAULT_REGION."""
    aws_profile: str | None = None
    """The AWS profile for bedrock: models. Also read from AWS_PROFILE."""
    prices: dict[str, PriceSetting] = {}
    """Prices by model, in place of the built-in ones."""
    claude_code_oauth_token: SecretStr | None = None
    """Handed to `claude` as CLAUDE_CODE_OAUTH_TOKEN. autoresearch never saves it: see the manual on subscriptions."""

    notify_via: Literal["telegram", "cokacdir"] = "telegram"
    """Send reports through the Telegram Bot API, or through `cokacdir --sendfile`."""
    telegram_bot_token: SecretStr | None = None
    """The bot's token, from @BotFather. Also read from TELEGRAM_BOT_TOKEN."""
    telegram_chat_id: str | int | None = None
    """The chat that gets the reports. Also read from TELEGRAM_CHAT_ID."""
    telegram_api_url: str = Field(default="https://api.telegram.org", pattern=r"^https?://\S+$")
    """A self-hosted Bot API server. Also read from TELEGRAM_API_URL."""
    cokacdir_key: SecretStr | None = None
    """cokacdir's --key. By default it is derived from the bot's token."""

    enrolled: dict[str, Mode] = {}
    """Skills' folders, and what may happen to each by itself. `autoresearch auto` keeps this table."""
    capture_limit: int = Field(default=RULES.capture_limit, gt=0, le=2000)
    """How many captured inputs a skill keeps."""
    auto_after: int = Field(default=RULES.auto_after, gt=0)
    """How many new captured inputs start an automatic run."""
    auto_cooldown: float = Field(default=RULES.auto_cooldown, ge=0)
    """The least hours between a skill's automatic runs."""
    auto_hours: str = RULES.auto_hours
    """The hours of local time in which automatic runs may start, such as 1-6 or 22-7."""
    batch: bool = False
    """Unattended runs use Message Batches, as with --batch."""
    daily_cost: float = Field(default=RULES.daily_cost, gt=0)
    """The most that all unattended runs together may spend in a day, in US dollars."""
    daily_calls: int = Field(default=RULES.daily_calls, gt=0)
    """The most claude-code: calls that all unattended runs together may make in a day."""

    @field_validator("auto_hours")
    @classmethod
    def _a_span(cls, span: str) -> str:
        allowed_hours(span)
        return span
