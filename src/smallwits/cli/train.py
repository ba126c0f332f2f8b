"""`train`: trains one run, and then suggests what to type next."""

import shlex
import sys

from smallwits.cli.hints import next_command, tensorboard_command
from smallwits.config.checks import checked_value
from smallwits.config.compose import Job
from smallwits.core.errors import error_line, unknown_key
from smallwits.core.run_files import short_path
from smallwits.training.job import run_job, trusted
from smallwits.training.signals import Stopped
from smallwits.training.sweep_plan import is_last_job


def job(job: Job) -> float | None:
    """Returns the value of `objective`, which a sweeper such as Optuna minimizes."""
    objective = checked_value("objective", job.values["objective"], str | None)
    trusting = [f"trust=[{','.join(trust)}]"] if (trust := trusted(job)) else []
    try:
        run = run_job(job)
    except Stopped as stop:
        resume = next_command("train", f"resume={short_path(stop.folder)}", *trusting)
        print(f"\nStopped and saved. To go on: {resume}")
        if job.in_sweep:
            folder = shlex.quote(f"hydra.sweep.dir={short_path(job.folder.parent)}")
            print(f"To finish the whole sweep, repeat its command with {folder}")
        raise
    print(f"\nSee the curves: {tensorboard_command(run.folder)}")
    print(f"Play it:        {next_command('play', f'agent={short_path(run.folder)}', *trusting)}")
    if job.in_sweep and is_last_job(job.folder):
        report = next_command("report", f"runs={short_path(job.folder.parent)}")
        print(f"\nThat was the sweep's last job. Compare them all: {report}")
    figures = {tag: value for tag, value in run.result.items() if isinstance(value, int | float)}
    if objective and objective not in figures:
        # Exit the whole sweep, since every trial would fail on the same unknown objective.
        sys.exit(error_line(unknown_key(objective, figures)))
    return figures[objective] if objective else None
