"""python -m experiments [NAME ...]: reruns the studies on every core. Finished runs are kept."""

import shlex
import subprocess
import sys
from pathlib import Path

from experiments import STUDIES, commands
from smallwits.core.errors import one_of


def main(names: list[str]) -> None:
    known = {study.name: study for study in STUDIES}
    if unknown := set(names) - set(known):
        sys.exit(f"error: there is no study {min(unknown)}; choose {one_of(known)}")
    failed = []
    for name in names or known:
        for module, *arguments in commands(known[name]):
            launcher = ["hydra/launcher=joblib"] if "-m" in arguments else []
            line = [sys.executable, "-m", module, *arguments, *launcher]
            print(shlex.join(line), flush=True)
            if subprocess.run(line, cwd=Path(__file__).parents[1]).returncode:
                failed.append(name)
    if failed:
        sys.exit(f"error: a command failed in {', '.join(dict.fromkeys(failed))}; see above")


try:
    main(sys.argv[1:])
except KeyboardInterrupt:
    sys.exit(130)
