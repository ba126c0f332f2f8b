"""The studies. Each one's README holds the commands that produce its results."""

import re
import shlex
from pathlib import Path

STUDIES = sorted(
    (readme.parent for readme in Path(__file__).parent.glob("*/README.md")),
    key=lambda study: int(study.name.partition("_")[0]),
)


def commands(study: Path) -> list[list[str]]:
    """The `python -m` commands in the study's README, each as [module, *arguments]."""
    text = (study / "README.md").read_text(encoding="utf-8").replace("\\\n", " ")
    return [shlex.split(line) for line in re.findall(r"^python -m (.*)", text, re.MULTILINE)]
