"""Where a benchmark runs."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder that stands in for the home folder too, so that no key or setting of the user's is in reach."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, {"HOME": folder}, clear=True):
        yield Path(folder)
