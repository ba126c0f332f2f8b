"""`train`: a run, and what to type next."""

import shlex

from smallwits.cli.hints import next_command, tensorboard_command
from smallwits.config.compose import Job
from smallwits.run_files import short_path
from smallwits.training.job import run_job, trusted
from smallwits.training.signals import Stopped


def job(job: Job) -> None:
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
