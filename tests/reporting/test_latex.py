import pytest

from smallwits.reporting.latex import as_latex
from smallwits.reporting.tables import Table


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("#1 & 5% of $a_{b}$", r"\#1 \& 5\% of \$a\_\{b\}\$"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("~^<|>", r"\textasciitilde{}\textasciicircum{}\textless{}\textbar{}\textgreater{}"),
        ("[18,9]*", "{[}18,9]{*}"),
        ("two\n\nlines --- é", "two lines -{}-{}- é"),
        ("TD(λ) at ω or Ω", r"TD($\lambda$) at $\omega$ or $\Omega$"),
        ("-2 (-3 to -1) at 1e-05", "$-$2 ($-$3 to $-$1) at 1e-05"),
    ],
)
def test_text_stays_text_in_the_caption_the_cells_and_the_notes(text, latex):
    table = Table("means", [text, text], [["a", text], [text, "b"]])
    lines = as_latex([table], [text], "sweep").splitlines()
    assert {rf"\caption{{{latex}}}", rf"a & {latex} \\", rf"{latex} & b \\"} <= set(lines)
    assert lines.count(rf"{latex}\par") == 2


def test_each_table_is_a_float_with_a_label_of_its_own():
    tables = [Table(name, ["Words."], [["a", "b", "c"]]) for name in ("means", "effects")]
    latex = as_latex(tables, ["sweep/3: unfinished"], "my_sweep {2")
    for words in (r"\begin{table}", r"\begin{tabular}{lll}", r"\bottomrule", r"\end{table}"):
        assert latex.count(words) == 2
    for words in ("{tab:my-sweep-2:means}", "{tab:my-sweep-2:effects}", "sweep/3: unfinished"):
        assert latex.count(words) == 1
