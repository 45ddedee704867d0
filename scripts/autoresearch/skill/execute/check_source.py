"""Finds the ways into a check that its witness cannot see, in source that is about to run in the check's process.

It runs in the sandbox, on Python 3.8 or later, and imports nothing of ours.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

DYNAMIC = {"eval", "exec", "compile", "globals", "locals", "__import__", "__builtins__", "__loader__", "__spec__"}
INSIDES = {
    *("__main__", "builtins", "atexit", "gc", "inspect", "importlib", "pkgutil", "runpy", "marshal", "mock"),
    *("modules", "f_back", "f_globals", "f_locals", "f_builtins", "FunctionType", "methodcaller", "meta_path"),
}
"""Modules and attributes that lead to other code's variables."""
PLAIN_DUNDERS = {f"__{name}__" for name in ("name", "doc", "file", "version", "future", "class", "init", "new")}
BY_NAME = {"getattr", "setattr", "delattr", "vars"}
READERS = {"read_text", "read_bytes"}
"""If the check is given one of these, `open` or a library's `partial`, no code of the agent's is on the stack."""
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
MAIN_GUARD = ast.dump(ast.parse("__name__ == '__main__'", mode="eval").body)


class Source:
    def __init__(self, text: str | bytes, is_main: bool) -> None:
        self._lines = text.splitlines()
        tree = ast.parse(text)
        if not is_main:
            tree.body = [part for node in tree.body for part in _on_import(node)]
        self._nodes = list(ast.walk(tree))
        self._parents = {child: node for node in self._nodes for child in ast.iter_child_nodes(node)}
        self._variables = _names_in(tree, ast.Store) | {node.arg for node in self._nodes if isinstance(node, ast.arg)}
        """One may be called `time`, `vars` or `open`."""
        aliases = [node for node in self._nodes if isinstance(node, ast.alias)]
        names = {alias: (alias.asname or alias.name).split(".")[0] for alias in aliases}
        self._modules = {name for alias, name in names.items() if isinstance(self._parents[alias], ast.Import)}
        self._borrowed = set(names.values())
        """The names of what is imported, and of variables that may hold a part of that."""
        self._lenders: set[str] = set()
        known = None
        while known != (size := len(self._borrowed) + len(self._lenders)):
            known = size
            self._borrowed.update(list(self._aliases()))
            self._lenders.update(
                [node.name for node in self._nodes if isinstance(node, ast.FunctionDef) and self._lends(node)]
            )

    def doubtful_lines(self, closed: Collection[str]) -> Iterator[str]:
        """`closed` has more names that the code may not import or use."""
        for node in self._nodes:
            if isinstance(node, (ast.stmt, ast.expr)) and self._is_doubtful(node, closed):
                last = node.end_lineno if isinstance(node, ast.FunctionDef) else node.lineno
                for line in self._lines[node.lineno - 1 : last]:
                    yield line if isinstance(line, str) else line.decode(errors="replace")

    def own_parameters(self) -> set[tuple[str, str]]:
        """By function and name, those that may hold a path of the code's own choice, and not the caller's."""
        found = set()
        for function in (node for node in self._nodes if isinstance(node, FUNCTIONS)):
            given = function.args
            parameters = given.posonlyargs + given.args + given.kwonlyargs
            defaults = zip(reversed(parameters), reversed(given.defaults + given.kw_defaults))  # noqa: B905
            names = [arg.arg for arg, default in defaults if default and not _is_plain_constant(default)]
            names += [node.id for node in ast.walk(function) if isinstance(node, ast.Name) and self._rebinds(node)]
            found |= {(getattr(function, "name", "<lambda>"), name) for name in names}
        return found

    def _rebinds(self, name: ast.Name) -> bool:
        """`path = Path(path)` leaves it the same file."""
        if not isinstance(name.ctx, ast.Store):
            return False
        statement, same = (
            self._parents[name],
            ast.Call(ast.Name("Path", ast.Load()), [ast.Name(name.id, ast.Load())], []),
        )
        return not (isinstance(statement, ast.Assign) and ast.dump(statement.value) == ast.dump(same))

    def _is_doubtful(self, node: ast.AST, closed: Collection[str]) -> bool:
        parent = self._parents[node]
        call = parent if isinstance(parent, ast.Call) and parent.func is node else None
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            names = [alias.name for alias in node.names]
            modules = ".".join([node.module or ""] if isinstance(node, ast.ImportFrom) else names).split(".")
            return any(map(_leads_inside, modules + names)) or any(module in closed for module in modules)
        if isinstance(node, ast.Call):
            is_partial = getattr(node.func, "id", getattr(node.func, "attr", "")) == "partial"
            return is_partial and any(map(self._is_borrowed, node.args[:1]))
        if isinstance(node, ast.Attribute):
            if not isinstance(node.ctx, ast.Load) or node.attr == "__dict__":
                return self._is_borrowed(node.value)
            if node.attr == "__setattr__" and call and call.args and _is_self(call.args[0]):
                return False  # as a frozen dataclass has to
            if node.attr in READERS and not _is_self(node.value):
                return not call
            return _leads_inside(node.attr) and not _is_self(node.value)
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                return node.id in ("__eq__", "__ne__", "__name__")
            if call and node.id in BY_NAME:
                return self._looks_inside(node.id, call.args)
            if node.id == "open" or node.id in BY_NAME:
                return not call and node.id not in self._variables
            if node.id in self._modules:
                return not isinstance(parent, ast.Attribute) and node.id not in self._variables
            if node.id == "type":
                return bool(call) and len(call.args) > 1
            return node.id in DYNAMIC or (node.id == "SystemExit" and node.id in closed)
        return isinstance(node, ast.FunctionDef) and node.name in ("__eq__", "__ne__")

    def _looks_inside(self, function: str, given: list[ast.expr]) -> bool:
        if not given or any(isinstance(each, ast.Starred) for each in given):
            return True
        if function != "getattr":
            return self._is_borrowed(given[0])
        name = given[1] if len(given) > 1 else None
        if isinstance(name, ast.Constant):
            return _leads_inside(str(name.value)) or name.value in READERS
        return not _is_self(given[0])

    def _is_borrowed(self, value: ast.AST) -> bool:
        """What a call returns is the code's own, unless one of its own functions hands on something borrowed."""
        if isinstance(value, ast.Call):
            return getattr(value.func, "id", getattr(value.func, "attr", "")) in self._lenders
        if isinstance(value, (ast.Attribute, ast.Subscript, ast.Starred, ast.NamedExpr)):
            return self._is_borrowed(value.value)
        if isinstance(value, (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.BoolOp, ast.IfExp)):
            return any(map(self._is_borrowed, ast.iter_child_nodes(value)))
        return isinstance(value, ast.Name) and value.id in self._borrowed

    def _lends(self, function: ast.FunctionDef) -> bool:
        returned = (node.value for node in ast.walk(function) if isinstance(node, ast.Return) and node.value)
        return any(map(self._is_borrowed, returned))

    def _aliases(self) -> Iterator[str]:
        functions = {node.name: node.args for node in self._nodes if isinstance(node, ast.FunctionDef)}
        for node in self._nodes:
            if isinstance(node, (ast.For, ast.comprehension)):
                targets = [node.target] * self._is_borrowed(node.iter)
            elif isinstance(node, ast.Assign):
                targets = node.targets * self._is_borrowed(node.value)
            elif isinstance(node, (ast.AnnAssign, ast.NamedExpr)) and node.value:
                targets = [node.target] * self._is_borrowed(node.value)
            else:
                targets = []
            yield from (name for target in targets for name in _names_in(target, ast.Store))
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in functions:
                passed = zip(functions[node.func.id].args, node.args)  # noqa: B905
                yield from (parameter.arg for parameter, value in passed if self._is_borrowed(value))


def _on_import(node: ast.stmt) -> list[ast.stmt]:
    return node.orelse if isinstance(node, ast.If) and ast.dump(node.test) == MAIN_GUARD else [node]


def _names_in(tree: ast.AST, use: type = ast.expr_context) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _is_self(node: ast.AST) -> bool:
    """`self`, or `super()`."""
    name = node.func if isinstance(node, ast.Call) else node
    return isinstance(name, ast.Name) and name.id in ("self", "super")


def _is_plain_constant(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and "evals" not in str(node.value)


def _leads_inside(attribute: str) -> bool:
    return attribute in INSIDES or (attribute[:2] == attribute[-2:] == "__" and attribute not in PLAIN_DUNDERS)
