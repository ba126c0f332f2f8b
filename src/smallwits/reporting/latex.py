"""Writes a report's tables as LaTeX floats, in the style of booktabs."""

import re
from collections.abc import Sequence

from smallwits.reporting.tables import NOTES_HEADING, Table

HEADER = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit the page."
GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
    " upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", GREEK_NAMES.split(), strict=True))
ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        # LaTeX's default font has other signs in the place of these.
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as options of the \\ before it.
        "[": "{[}",
        "*": "{*}",
        # pdfLaTeX stops at a Greek letter in text, as in TD(λ).
        **{letter: f"$\\{name}$" for letter, name in GREEK.items()},
    }
)


def as_latex(tables: Sequence[Table], notes: Sequence[str], sweep: str) -> str:
    """The notes go under the first table. The sweep's name keeps two reports' labels apart."""
    prefix = "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", sweep)
    first, *others = tables
    floats = [_float(first, prefix, notes), *(_float(table, prefix, []) for table in others)]
    return "\n\n".join([HEADER, *floats]) + "\n"


def _float(table: Table, prefix: str, notes: Sequence[str]) -> str:
    head, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in table.rows)
    caption, *footnotes = table.caption
    if notes:
        footnotes += [NOTES_HEADING, *notes]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{_escaped(caption)}}}",
        rf"\label{{{prefix}:{table.name}}}",
        r"\smallskip",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * len(table.rows[0])}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    if footnotes:
        lines.append(r"\par\smallskip\raggedright\footnotesize")
        lines += [rf"{_escaped(note)}\par" for note in footnotes]
    return "\n".join([*lines, r"\end{table}"])


def _escaped(text: str) -> str:
    text = " ".join(text.split()).translate(ESCAPES)
    text = re.sub(r"-(?=-)", "-{}", text)  # Two hyphens would become a dash.
    return re.sub(r"(?<![^ (=])-(?=\d)", "$-$", text)  # A hyphen is too short for a minus sign.
