"""The pages of an audit and of a league. Each is one file, with no script and no network."""

from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from smallwits.core.metrics import Report
from smallwits.evaluation.diagnosis import Diagnosis
from smallwits.evaluation.extensive.auditor import ExtensiveFindings
from smallwits.evaluation.extensive.exploits import in_words
from smallwits.evaluation.findings import Findings
from smallwits.evaluation.verdict import method, percent
from smallwits.reporting.spreadsheet import Cell, csv_bytes

AUDIT_PAGE, MISTAKES = "audit.html", "mistakes.csv"
EXAMPLES = 8
COLUMNS = "position", "move_number", "seat", "move", "right_moves", "cost", "kind", "reachable"

_templates = Environment(
    loader=PackageLoader("smallwits.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"count": "{:,}".format, "percent": percent, "in_words": in_words}


def page(template: str, **values: object) -> bytes:
    return _templates.get_template(f"{template}.html").render(values).encode("utf-8", "replace")


def audit_files(name: str, game: str, found: Report) -> dict[str, bytes]:
    """What `evaluate` writes beside result.json, by file name. A mere match has none."""
    if not isinstance(found, Findings | ExtensiveFindings):
        return {}
    files = {AUDIT_PAGE: page("agent", name=name, game=game, audit=audit_section(found), row=None)}
    if isinstance(found, Findings) and found.diagnosis:
        files[MISTAKES] = csv_bytes([COLUMNS, *_rows(found.diagnosis)])
    return files


def audit_section(found: Findings | ExtensiveFindings) -> str:
    if isinstance(found, ExtensiveFindings):
        return page("exploits", found=found).decode()
    examples = found.diagnosis.examples(EXAMPLES) if found.diagnosis else []
    note = method(found.audit) if found.audit else ""
    return page("audit", found=found, method=note, examples=examples).decode()


def _rows(diagnosis: Diagnosis) -> Iterator[list[Cell]]:
    for it in diagnosis.costliest:
        move, reachable = ("" if cell is None else cell for cell in (it.move, it.reachable))
        right = " ".join(map(str, it.right_moves))
        yield [it.position, it.move_number, it.seat, move, right, it.cost, it.kind, reachable]
