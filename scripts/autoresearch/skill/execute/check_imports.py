"""Runs as `sitecustomize` in a check's Python, which has neither the script's folder nor the workspace on its path.

Their modules can be imported, but none stands in for Python's own, or for one that a library tries as it loads.
It also starts the witness.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class LocalModules:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path or name in getattr(sys, "stdlib_module_names", ()) or library_is_loading():
            return None
        folders = [os.path.dirname(SCRIPT), os.getcwd()] if SCRIPT else [os.getcwd()]  # noqa: PTH109, PTH120
        return next(filter(None, (PathFinder.find_spec(name, [folder]) for folder in folders)), None)


def library_is_loading() -> bool:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith(LIBRARIES)


if __name__ == "sitecustomize":
    SCRIPT = os.path.isfile(sys.argv[0]) and os.path.realpath(sys.argv[0])  # noqa: PTH113
    LIBRARIES = tuple(f"{folder}/" for folder in sys.path)
    sys.meta_path.append(LocalModules)

    import check_witness  # pyright: ignore[reportMissingImports]

    check_witness.watch()
