"""Which back end serves a model. Each is imported only when one of its models is named."""

from importlib.util import find_spec

from autoresearch.config import settings
from autoresearch.core.errors import AutoresearchError
from autoresearch.models.backends.model_backend import ModelBackend


def backend_for(model: str) -> ModelBackend:
    if model.startswith("local:"):
        from autoresearch.models.backends.local import LocalBackend

        return LocalBackend(model)
    if model.startswith("claude-code:"):
        from autoresearch.models.backends.claude_code import ClaudeCodeBackend

        return ClaudeCodeBackend(model)
    if settings.service_of(model) == "anthropic":
        from autoresearch.models.backends.messages_api import MessagesBackend

        return MessagesBackend(model)
    if not find_spec("pydantic_ai"):
        raise AutoresearchError(
            f"{model} needs the `providers` extra. In autoresearch's checkout, run pip install '.[providers]'."
        )
    from autoresearch.models.backends.providers.provider_backend import ProviderBackend

    return ProviderBackend(model)
