"""`rebuild`: regenerates a data file that ships with smallwits, such as a pretrained network."""

from dataclasses import dataclass
from pathlib import Path

from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.core.errors import UserError, one_of
from smallwits.core.registry import GAMES, spec_named


@dataclass
class RebuildSettings:
    what: str | None
    agent: str | None
    out: str | None


def job(job: Job) -> None:
    settings = RebuildSettings(
        **checked(RebuildSettings, {k: v for k, v in job.values.items() if k != "trust"})
    )
    assets = {what: asset for name in GAMES for what, asset in spec_named(name).assets.items()}
    if settings.what not in assets:
        raise UserError(f"what={settings.what or 'null'} is not known; choose {one_of(assets)}")
    asset = assets[settings.what]
    folder = Path(settings.out).expanduser() if settings.out else asset.folder
    folder.mkdir(parents=True, exist_ok=True)
    asset.write(folder, settings.agent)
    print(f"Rebuilt {settings.what} in {folder}")
