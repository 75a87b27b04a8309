from metabounds.pipeline.typeset import latex, markdown

ROWS = [["name", "value"], ["a_b | 5% & $x_1$", "[1, 2]"]]


def test_markdown_escapes_text_and_keeps_mathematics():
    assert markdown(ROWS).splitlines()[2] == r"| a\_b \| 5% & $x_1$ | [1, 2] |"


def test_latex_escapes_text_and_keeps_mathematics():
    assert r"a\_b \textbar{} 5\% \& $x_1$ & [1, 2] \\" in latex(ROWS).splitlines()
