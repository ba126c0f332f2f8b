"""What a sweep was going to run, from the file that Hydra leaves in its folder."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from math import prod
from pathlib import Path

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException


def planned_folders(root: Path, limit: int) -> Iterator[Path]:
    """The job folders that the sweeps under `root` were going to fill."""
    for plan in root.rglob("multirun.yaml"):
        # A sweep that is not a plain grid in numbered folders says nothing here.
        with suppress(HydraException, yaml.YAMLError, LookupError, TypeError):
            settings = yaml.safe_load(plan.read_bytes())["hydra"]
            if settings["sweep"]["subdir"] == "${hydra.job.num}":
                overrides = OverridesParser.create().parse_overrides(settings["overrides"]["task"])
                swept = (o.sweep_iterator() for o in overrides if o.is_discrete_sweep())
                count = prod(len(list(islice(values, limit))) for values in swept)
                yield from (plan.parent / str(job) for job in range(min(count, limit)))
