"""Models that run in this process. Only `backend` may be imported without the `local` extra."""

from autoresearch.models.backends.local.adapter import LocalBackend

__all__ = ["LocalBackend"]
