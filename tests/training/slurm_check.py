"""`make slurm-check`: a sweep on a real single-node Slurm, with one job requeued twice.

The cluster is Debian's packages, started from a temporary folder. It listens only on loopback, and
uses nothing of a Slurm or MUNGE that the machine may already run.
"""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

import smallwits
from smallwits.training.run import Run
from tests.runs import assert_same, stored, wait_for

PACKAGES = "slurmctld slurmd slurm-client munge"
PROGRAMS = "munged", "slurmctld", "slurmd", "sbatch"
RECIPE = "games=400000", "scheduler=cosine"
SEEDS, REQUEUES = (0, 1), 2
CONFIG = """\
ClusterName=check
SlurmctldHost={host}({address})
SlurmctldPort={controller_port}
SlurmdPort={node_port}
# Listen on the host name's address, and not on every interface.
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits for its credential to expire, by default for two minutes.
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=sched_interval=2
SlurmdParameters=config_overrides
NodeName={host} NodeAddr={address} CPUs=1
PartitionName=main Nodes={host} Default=YES
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()


def free_ports(address):
    with socket.create_server((address, 0)) as one, socket.create_server((address, 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


@contextmanager
def running(log, *command):
    with log.open("w") as file:
        process = psutil.Popen(command, stdout=file, stderr=file, start_new_session=True)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.terminate()
            if psutil.wait_procs([process], timeout=20)[1]:
                process.kill()


@contextmanager
def cluster(folder, address):
    """Starts the daemons, and points Slurm's commands at them."""
    host, (controller_port, node_port) = socket.gethostname().partition(".")[0], free_ports(address)
    ports = {"controller_port": controller_port, "node_port": node_port}
    config = CONFIG.format(
        host=host, address=address, user=getpass.getuser(), folder=folder, **ports
    )
    (folder / "slurm.conf").write_text(config)
    for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_"))]:
        del os.environ[name]  # They describe another cluster.
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    for name in "state", "spool":
        (folder / name).mkdir()
    folder.chmod(0o711)  # MUNGE requires that everyone can reach its socket.
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    with ExitStack() as stack:

        def start(name, *options):
            return stack.enter_context(running(folder / f"{name}.log", name, *options))

        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists, 20)
        daemons = start("slurmctld", "-D"), start("slurmd", "-D")
        wait_for(lambda: slurm("sinfo", "--noheader", "--format=%T") == "idle", 60)
        stack.callback(cancel_jobs)
        for daemon in daemons:
            listening = {it.laddr.ip for it in daemon.net_connections() if it.status == "LISTEN"}
            assert listening == {address}, f"{daemon.name()} listens on {listening}"
        yield


def cancel_jobs():
    """A job outlives slurmd, so this cluster's jobs must end first."""
    slurm("scancel", "--partition=main", "--state=PENDING")
    slurm("scancel", "--partition=main", "--signal=KILL", "--full")
    with suppress(AssertionError):
        wait_for(lambda: not slurm("squeue", "--noheader"), 60)


def saved_games(run):
    return sum(stored(run)["learner"]["tally"].values()) if (run / "checkpoint.pt").exists() else 0


def requeue(run, sweep):
    """Once the first job has saved more games, sends it the signal that ends a job's time."""
    before = saved_games(run)
    wait_for(lambda: saved_games(run) > before or sweep.poll() is not None)
    job = slurm("squeue", "--noheader", "--states=RUNNING", "--format=%F") + "_0"
    slurm("scancel", "--signal=USR2", job)
    state = "squeue", "--noheader", f"--jobs={job}", "--format=%T"
    wait_for(lambda: slurm(*state) != "RUNNING")
    assert not (run / "result.json").exists(), "the job finished before it could be requeued"
    print(f"Job {job} was requeued at {saved_games(run):,} games.", flush=True)


def figures(run):
    """Every figure of the result and of the curves, other than times."""
    return [
        {tag: value for tag, value in tags.items() if tag != "train/seconds"}
        for tags in (run.result, run.history)
    ]


def check(folder):
    runs = folder / "sweep"
    launcher = "hydra/launcher=submitit_slurm", f"hydra.launcher.max_num_timeout={REQUEUES}"
    # One job at a time, in order, and a short limit, within which submitit counts a timeout.
    limits = "hydra.launcher.array_parallelism=1", "hydra.launcher.timeout_min=10"
    keys = *RECIPE, f"seed={','.join(map(str, SEEDS))}", f"hydra.sweep.dir={runs}"
    command = sys.executable, "-m", "smallwits", "train", "-m", *keys, *launcher, *limits
    with running(folder / "sweep.log", *command) as sweep:
        for _ in range(REQUEUES):
            requeue(runs / "0", sweep)
        assert sweep.wait(600) == 0, "the sweep failed"
    logs = "".join(path.read_text() for path in runs.rglob("*_0_0_log.out"))
    assert logs.count("Requeued job") == REQUEUES, "submitit did not requeue the job each time"
    for number, seed in enumerate(SEEDS):
        ours = Run(runs / str(number))
        unbroken = smallwits.train(*RECIPE, f"seed={seed}", folder=folder / str(seed), quiet=True)
        assert_same(stored(ours.folder)["learner"], stored(unbroken.folder)["learner"])
        assert figures(ours) == figures(unbroken), f"the figures of seed {seed} differ"


def main():
    os.environ["PATH"] += f"{os.pathsep}/usr/sbin"
    if not all(map(shutil.which, PROGRAMS)):
        sys.exit(f"error: Slurm is not installed; run: apt-get install {PACKAGES}")
    address = socket.gethostbyname(host := socket.gethostname())
    if not ipaddress.ip_address(address).is_loopback:
        sys.exit(f"error: Slurm would listen on {address}; map {host} to 127.0.0.1 in /etc/hosts")
    folder, started = Path(tempfile.mkdtemp(prefix="slurm-check-")), time.monotonic()
    try:
        with cluster(folder, address):
            version = slurm("sinfo", "--version")
            check(folder)
    except BaseException:
        print(f"The logs are in {folder}.", file=sys.stderr)
        raise
    shutil.rmtree(folder)
    print(
        f"On {version}, each job ended with the weights and figures of an unbroken run."
        f" It took {time.monotonic() - started:.0f} s."
    )


if __name__ == "__main__":
    main()
