"""From a formula's text to its terms.

formulaic expands `*`, `:`, `/` and `^`. It sees only numbered stand-ins for the variables, since
it would run the real ones as Python. The terms with a bar, which it lacks, are taken out first.
"""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.algos import tokenize

from metabounds.tasks.formula.expressions import (
    column_uses,
    mask,
    read_expression,
    spell,
    unmask,
)

Term = tuple[str, ...]  # the variables of a product; none for the intercept
LONGEST, MOST_TERMS = 10_000, 2_000
EXAMPLE = "y ~ x + (x | task)"
LONE_POWER = re.compile(r"v(\d+) (?:\^|\*\*|[*:] v\1\b)")  # among the stand-ins


@dataclass(frozen=True, eq=False)
class Formula:
    """`varying` has the terms of each bar. `||` gives every term a bar of its own."""

    text: str
    task: str
    response: ast.expr
    variables: dict[str, ast.expr]
    fixed: list[Term]
    varying: list[list[Term]]
    idle_powers: list[str]  # variables such as x in x^2, which is just x

    def uses(self, with_response: bool) -> list[tuple[str, bool | None]]:
        """Each column, and whether it is used as labels. None leaves that to the data."""
        found: list[tuple[str, bool | None]] = []
        for node in self.variables.values():
            found += [(node.id, None)] if isinstance(node, ast.Name) else column_uses(node)
        return list(dict.fromkeys([*found, *(column_uses(self.response) if with_response else ())]))


@lru_cache(maxsize=64)
def parse(text: str) -> Formula:
    if len(text) > LONGEST:
        raise ValueError(f"A formula has at most {LONGEST:,} characters, not {len(text):,}.")
    masked, words = mask(text)
    if masked.count("~") != 1 or not masked.partition("~")[0].strip():
        raise ValueError(f"A formula has a response, one ~ and terms, as in '{EXAMPLE}'.")
    left, _, right = " ".join(masked.split()).partition("~")
    reader, response = TermReader(words), read_expression(left, words)
    rest, bars = split_bars(right)
    fixed, varying = reader.terms(rest), []
    for inside, double, _ in bars:
        terms = reader.terms(inside)
        varying += [[term] for term in terms] if double else [terms]
    task = grouping([group for _, _, group in bars], words)
    if not all(varying) or not varying:
        raise ValueError(f"Nothing varies by {task}. Write (1 | {task}) for an intercept.")
    used = {label for terms in (fixed, *varying) for term in terms for label in term}
    variables = {label: node for label, node in reader.variables.items() if label in used}
    formula = Formula(text, task, response, variables, fixed, varying, reader.idle_powers)
    check_roles(formula)
    return formula


def split_bars(right: str) -> tuple[str, list[tuple[str, bool, str]]]:
    """Return the fixed terms, and of each bar its terms, whether it is `||`, and its grouping."""
    rest, bars, depth, start, copied = "", [], 0, 0, 0
    for place, sign in enumerate(right):
        if sign == "(":
            start, depth = place if depth == 0 else start, depth + 1
        elif sign == ")":
            depth -= 1
            before, inside = right[copied:start].rstrip(), right[start + 1 : place]
            alone = before[-1:] in "+" and right[place + 1 :].lstrip()[:1] in "+-"
            if depth == 0 and alone and "|" in inside:
                terms, _, group = inside.rpartition("|")
                bars.append((terms.removesuffix("|"), terms.endswith("|"), group))
                rest, copied = rest + before.removesuffix("+"), place + 1
        if depth < 0:
            break
    if depth:
        raise ValueError("The formula's brackets do not match.")
    return rest + right[copied:], bars


def grouping(groups: list[str], words: dict[str, str]) -> str:
    if not groups:
        raise ValueError(f"The formula names no task. Add a term with a bar, as in '{EXAMPLE}'.")
    nodes = [read_expression(group.replace(":", "*"), words) for group in groups]
    names = list(dict.fromkeys(name for node in nodes for name, _ in column_uses(node)))
    if len(names) > 1:
        raise ValueError(
            f"The formula has a second grouping, {names[1]!r} beside {names[0]!r}, but a model "
            "has one kind of task. Keep the finer one, and add the other as a category. For a:b, "
            "join them in one column."
        )
    if not all(
        spell(node) in (name, f"factor({name})") for node in nodes for name in names or [""]
    ):
        raise ValueError(f"After a bar comes the name of the task's column, as in '{EXAMPLE}'.")
    return names[0]


def check_roles(formula: Formula) -> None:
    inputs = {name for name, _ in formula.uses(with_response=False)}
    outputs = [name for name, _ in column_uses(formula.response)]
    if not outputs:
        raise ValueError("The response, left of the ~, must name a column.")
    twice = [formula.task] if formula.task in {*inputs, *outputs} else []
    if twice := twice or (outputs if inputs.issuperset(outputs) else []):
        raise ValueError(f"Column {twice[0]!r} is named twice. Give each column one role.")


class TermReader:
    def __init__(self, words: dict[str, str]) -> None:
        self.words, self.parser = words, DefaultFormulaParser(feature_flags=set())
        self.variables: dict[str, ast.expr] = {}
        self.idle_powers: list[str] = []

    def terms(self, masked: str) -> list[Term]:
        """In R's order: by the number of variables, and within a term as they first appear."""
        try:
            plain = " ".join(map(self._stand_in, tokenize(masked.replace("_ (", "_("))))
            if most_terms(self.parser.get_ast(plain)) > MOST_TERMS:
                raise ValueError(f"The formula expands to over {MOST_TERMS:,} terms. Shorten it.")
            found: Any = self.parser.get_terms(plain).root
        except (FormulaicError, RecursionError, TypeError, StopIteration):
            raise ValueError(
                f"The terms {unmask(masked, self.words).strip()!r:.80} cannot be read. Join them "
                f"by +, -, *, : or /, put arithmetic inside I(), and a bar as in '{EXAMPLE}'."
            ) from None
        labels, terms = list(self.variables), []
        self.idle_powers += [labels[int(place)] for place in LONE_POWER.findall(plain)]
        for term in found:
            names = [factor.expr for factor in term.factors if factor.expr != "1"]
            if numbers := [name for name in names if name[0] != "v"]:
                raise ValueError(f"The number {numbers[0]} is no term. Put arithmetic inside I().")
            terms.append(tuple(labels[place] for place in sorted(int(name[1:]) for name in names)))
        return sorted(dict.fromkeys(terms), key=len)

    def _stand_in(self, token: Any) -> str:
        if token.kind.value not in ("name", "python"):
            return token.token
        node = read_expression(token.token, self.words)
        if (label := spell(node)) == ".":
            raise ValueError("A formula cannot use '.' for all other columns. Name them.")
        if not any(column_uses(node)):
            raise ValueError(f"The term {label} names no column. Put a name between backticks.")
        self.variables.setdefault(label, node)
        return f"v{list(self.variables).index(label)}"


def most_terms(node: Any) -> float:
    """A bound on the work of expanding a tree, to be had before doing it."""
    if not hasattr(node, "operator"):
        return 1
    sizes, sign = [most_terms(child) for child in node.args], node.operator.symbol
    if sign in ("^", "**"):
        power = getattr(node.args[1], "token", "")
        if not power.isdecimal() or not 0 < int(power) < 10:
            raise TypeError
        return min(sizes[0], MOST_TERMS + 1) ** int(power)
    return sum(sizes) + (sizes[0] * sizes[1] if sign in ("*", ":") else 0)
