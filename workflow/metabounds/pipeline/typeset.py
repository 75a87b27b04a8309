"""Write a CSV table as Markdown and as LaTeX. Text between dollar signs is mathematics."""

import csv
import re
from pathlib import Path

MATHEMATICS = re.compile(r"(\$[^$]+\$)")
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
MARKDOWN_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\|*_<`"})
SHORT_CELL = 16


def escape(cell: str, escapes: dict[int, str]) -> str:
    parts = MATHEMATICS.split(cell)
    parts[::2] = (text.translate(escapes) for text in parts[::2])
    return "".join(parts)


def markdown(rows: list[list[str]]) -> str:
    lines = [" | ".join(escape(cell, MARKDOWN_ESCAPES) for cell in row) for row in rows]
    lines.insert(1, " | ".join(["---"] * len(rows[0])))
    return "".join(f"| {line} |\n" for line in lines)


def latex(rows: list[list[str]]) -> str:
    lengths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    shares = [min(max(length, 6), 3 * SHORT_CELL) for length in lengths]
    widths = [rf"\dimexpr{share / sum(shares):.3f}\linewidth-2\tabcolsep" for share in shares]
    columns = "".join(rf">{{\raggedright\arraybackslash}}p{{{width}}}" for width in widths)
    head, *body = (" & ".join(escape(cell, LATEX_ESCAPES) for cell in row) + r" \\" for row in rows)
    lines = [
        r"% Needs \usepackage{amssymb,array,booktabs,longtable}",
        rf"\begin{{longtable}}{{{columns}}}",
        *[r"\toprule", head, r"\midrule", r"\endhead"],
        *(f"{{}}{line}" if line.startswith(("[", "*")) else line for line in body),
        *[r"\bottomrule", r"\end{longtable}"],
    ]
    return "\n".join(lines) + "\n"


def run(*, table: Path, md: Path, tex: Path) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    md.write_text(markdown(rows), encoding="utf-8")
    tex.write_text(latex(rows), encoding="utf-8")
