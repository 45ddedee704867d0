"""pydantic-ai's model for each provider. Each is given its own key and address, so it looks for none."""

import re
from collections.abc import Callable
from typing import Any

from pydantic_ai.models import Model

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.models.backends.model_server import Server

NO_KEY = "none"
LONGEST_CALL = 24 * 3600  # `Server.answering` decides when to give up


def _openai(name: str, server: Server) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(base_url=server.url, api_key=server.key or NO_KEY)
    profile: Any = provider.model_profile(name) or {}
    if not server.is_official and not profile.get("supports_thinking"):
        # Every compatible server obeys max_tokens. One that ignored its newer name would write without limit.
        profile = profile | {"openai_chat_supports_max_completion_tokens": False}
    return OpenAIChatModel(name, provider=provider, profile=profile)


def _ollama(name: str, server: Server) -> Model:
    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.providers.ollama import OllamaProvider

    return OllamaModel(name, provider=OllamaProvider(base_url=server.url, api_key=server.key or NO_KEY))


def ollama_url(url: str) -> str:
    """OLLAMA_HOST may be a bare host."""
    if "://" not in url:
        url = f"http://{url}" if re.search(r":\d+", url) else f"http://{url}:11434"
    return url.removesuffix("/v1") + "/v1"


def _openrouter(name: str, server: Server) -> Model:
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    return OpenRouterModel(name, provider=OpenRouterProvider(base_url=server.url, api_key=server.key or NO_KEY))


def _google(name: str, server: Server) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    return GoogleModel(name, provider=GoogleProvider(base_url=server.url, api_key=server.key or NO_KEY))


def _bedrock(name: str, server: Server) -> Model:
    import boto3
    from botocore.exceptions import BotoCoreError
    from pydantic_ai.exceptions import UserError
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    where: Any = {"region_name": server.settings.aws_region, "profile_name": server.settings.aws_profile}
    if server.key and server.url.startswith("http:"):
        raise AutoresearchError(
            f"A Bedrock API key ({server.key_variable}) is sent only over HTTPS, and {server.address} is not. "
            f"Give {server.url_variable} an https: address, or use AWS credentials in place of the key."
        )
    try:
        login: Any = {"api_key": server.key or None}
        provider = BedrockProvider(base_url=server.url or None, **login, **where)
        if not server.key and not boto3.Session(**where).get_credentials():
            raise UserError("There are no AWS credentials")
    except (BotoCoreError, UserError) as error:
        needs = "AWS_REGION" if server.key else f"AWS_REGION, and AWS_PROFILE or {server.key_variable}"
        raise AutoresearchError(f"bedrock:{name} cannot be called ({server.cleaned(error)}). Set {needs}.") from None
    # botocore's own retries would be calls that the ledger does not know.
    provider.client.meta.events.unregister("needs-retry.bedrock-runtime", unique_id="retry-config-bedrock-runtime")
    return BedrockConverseModel(name, provider=provider)


def bedrock_refused(model: str, server: Server, said: str) -> RunStopped:
    """Bedrock answers alike to a bad login, and to a good one that may not use the model."""
    login = f"API key ({server.key_variable})" if server.key else "AWS credentials"
    return RunStopped(
        f"Bedrock refused the {login} for {model} ({server.cleaned(said)}). Check for an expired login, and for "
        "access to that model in this AWS_REGION."
    )


CLIENTS: dict[str, Callable[[str, Server], Model]] = {
    "openai": _openai,
    "ollama": _ollama,
    "openrouter": _openrouter,
    "google": _google,
    "bedrock": _bedrock,
}
