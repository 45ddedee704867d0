"""Commands that we suggest. They keep the options with which the skills were measured."""

import shlex
from collections.abc import Collection

from autoresearch.config.options.layers import Options, flag

MODELS = {"model", "model_execute", "model_mutate"}
OF_CHOOSING = MODELS | {"skills_dir", "list_characters"}
OF_SCORING = MODELS | {"model_judge", "executor", "max_output_tokens", "max_turns", "allow_network", "mount"}


def command(arguments: list[str], options: Options, kept: Collection[str]) -> str:
    """With those of the `kept` options that the user typed."""
    words = ["autoresearch", *arguments]
    for name, value in options.model_dump(mode="json", include=set(options.given) & set(kept)).items():
        for each in value if isinstance(value, list) else [value]:
            if each is not None and each is not False:
                words += [flag(name)] if each is True else [flag(name), str(each)]
    return shlex.join(words)
