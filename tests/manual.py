"""Runs a page's examples as they are written."""

import re
import shlex
import sys


def section(page, heading):
    text = page.read_text(encoding="utf-8").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    assert text, f"{page.name} has no section {heading}"
    return text


def follow(cli, folder, text, typed=""):
    """Writes the files that the text shows, runs its commands, and gives what each printed."""
    for name, contents in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", text, re.M | re.S):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(contents)
        sys.modules.pop(name.removesuffix(".py"), None)  # Another page may have had that name.
    commands = re.findall(r"^smallwits (.*)", text.replace("\\\n", " "), re.M)
    outcomes = [cli(*shlex.split(command, comments=True), typed=typed) for command in commands]
    assert all(outcome.code == 0 for outcome in outcomes), outcomes
    return [outcome.out for outcome in outcomes]


def run_python(text):
    """Runs its Python blocks in order, and gives the names that they define."""
    names = {"__name__": "__main__"}
    for block in re.findall(r"^```python\n(.*?)```", text, re.M | re.S):
        exec(block, names)
    return names
