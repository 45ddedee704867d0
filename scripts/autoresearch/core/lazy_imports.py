"""Loading only as much of a large package as is used."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lazily(package: str) -> Iterator[None]:
    """The package's modules that are loaded in this block put off their own imports, from Python 3.15 on."""
    if sys.version_info < (3, 15):
        yield
        return
    mode, chooser = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(lambda importer, *_: (importer or "").partition(".")[0] == package)
    sys.set_lazy_imports("all")
    try:
        yield
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(chooser)
