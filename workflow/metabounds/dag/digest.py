"""A digest of the code that a step imports, blind to comments, docstrings and layout."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from metabounds.project import PACKAGE


class Essentials(ast.NodeTransformer):
    """Drops what never runs: docstrings, and imports made for the type checker."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        checker_only = isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING"
        return node.orelse if checker_only else self.generic_visit(node)


def source_file(module: str) -> Path | None:
    top, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    candidates = base / "__init__.py", base.with_suffix(".py")
    return next((file for file in candidates if top == "metabounds" and file.is_file()), None)


def imported_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):  # ruff forbids relative imports
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def read(module: str) -> tuple[str, list[str]] | None:
    """Return a module's essential code and the names that it imports, if it is one of ours."""
    file = source_file(module)
    if file is None:
        return None
    tree = Essentials().visit(ast.parse(file.read_bytes(), file))
    return ast.unparse(tree), list(imported_names(tree))


def reachable_code(*modules: str) -> dict[str, str]:
    """Return the code of `modules`, of their packages and of all of ours that these import."""
    code, seen, waiting = {}, {""}, list(modules)
    while waiting:
        name = waiting.pop()
        if name not in seen:
            seen.add(name)
            waiting.append(name.rpartition(".")[0])
            if found := read(name):
                code[name] = found[0]
                waiting += found[1]
    return code


@cache
def code_digest(*modules: str) -> str:
    return hashlib.sha256(repr(sorted(reachable_code(*modules).items())).encode()).hexdigest()[:16]
