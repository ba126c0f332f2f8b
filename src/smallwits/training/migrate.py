"""Converts run files of older formats to the current one. No other code knows the old formats.

Format 1 has other class and key names, and no history file. Format 2 has no schedule and no
count of updates, and its TD is online. A config.yaml carries no version, so every function
here leaves data in the current format unchanged.
"""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from smallwits.config.run_config import GROUPS, Part
from smallwits.core.metrics import Metrics
from smallwits.core.run_files import EVENTS

MOVED_TARGETS = {
    f"smallwits.{old}": f"smallwits.{new}"
    for old, new in {
        "agents.PegNetAgent": "cribbage.learning.peg_net.PegNetAgent",
        "agents.PeggingAgent": "cribbage.learning.pegging.PeggingAgent",
        "encodings.CardFeatures": "cribbage.learning.encodings.CardFeatures",
        "encodings.Columns": "games.connect4.Columns",
        "encodings.RankCounts": "cribbage.learning.encodings.RankCounts",
        "evaluation.GreedyMatch": "cribbage.learning.greedy_match.GreedyMatch",
        "games.ConnectFour": "games.connect4.ConnectFour",
        "games.TicTacToe": "games.tictactoe.TicTacToe",
        "learners.AlphaZero": "learners.alphazero.AlphaZero",
        "learners.Beads": "learners.matchbox.Beads",
        "learners.MoveLabels": "data.MoveLabels",
        "learners.PeggingDeals": "cribbage.learning.pegging_deals.PeggingDeals",
        "learners.SearchedCards": "cribbage.learning.searched_cards.SearchedCards",
        "learners.SelfPlay": "learners.td.TDLearner",
        "learners.Supervised": "learners.supervised.Supervised",
        "models.LBFGS": "optim.LBFGS",
    }.items()
}
RENAMED_ALPHAZERO_KEYS = {"horizon": "td_lambda", "reuse": "replay_ratio"}
TD, ONLINE_TD = "smallwits.learners.td.TDLearner", "smallwits.learners.td.OnlineTD"
CONSTANT_RATE = {"_target_": "smallwits.optim.Schedule", "warmup": 0}
ADDED_KEYS: dict[str, dict[str, Any]] = {
    "smallwits.games.connect4.ConnectFour": {"columns": 7, "rows": 6},
    "smallwits.models.ResidualMLP": {"gated": False},
    ONLINE_TD: {
        "td_lambda": 0,
        "error_tolerance": 0,
        "opening_moves": 0,
        "temperature": 0,
        "loss": "mse",
        "max_grad_norm": None,
    },
    "smallwits.learners.supervised.Supervised": {"max_grad_norm": None},
    "smallwits.learners.model_free.DQN": {"max_grad_norm": None},
    "smallwits.learners.refutation.Refutation": {"loss": "mse", "max_grad_norm": None},
    "smallwits.learners.correction.Correction": {"max_grad_norm": None},
    "smallwits.learners.alphazero.AlphaZero": {
        "prior_power": 0.5,
        "value_scale": 5.0,
        "trace_cutoff": 0.25,
        "replayed_share": 0.4,
        "averaged_share": 0.05,
        "value_loss_weight": 2.0,
        "mixed_precision": False,
        "max_grad_norm": None,
    },
    "smallwits.agents.SearchAgent": {
        "c_puct": 1.5,
        "fpu_reduction": 0.1,
        "root_floor": 0.25,
        "trusted_visit_ratio": 3.0,
        "visit_bonus": 0.1,
    },
}
"""The config keys that older runs lack, by class, with the values that those runs used."""
OUR_LAYOUTS = {"tally"}, {"epochs", "data", "folds"}, {"progress", "self_play"}
"""The state of a built-in learner, or of a subclass, has one of these sets of keys."""
INNER_STATES = "before_provisional", "folds", "self_play"
"""The keys under which a learner's state holds another."""


def config(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Converts a run's config, from its checkpoint or its config.yaml, to the current format."""
    parts = {group: _part(stored[group]) for group in GROUPS if stored.get(group)}
    choices = dict(stored["choices"])
    if "scheduler" not in stored and "optimizer" in parts:
        parts["scheduler"], choices["scheduler"] = CONSTANT_RATE, "constant"
    was_td = choices.get("learner") == "td" and stored["learner"]["_target_"] != ONLINE_TD
    if was_td and parts["learner"]["_target_"] == ONLINE_TD:
        choices["learner"] = "online_td"
    return {**stored, **parts, "choices": choices}


def _part(stored: Part) -> Part:
    target: str = MOVED_TARGETS.get(stored["_target_"]) or stored["_target_"]
    if target == TD and "updates_per_round" not in stored:
        target = ONLINE_TD
    # AlphaZero is recognized by its keys, because the class may be a user's subclass.
    is_alphazero = stored.keys() >= {"simulations", "replay_size", *RENAMED_ALPHAZERO_KEYS}
    renamed = RENAMED_ALPHAZERO_KEYS if is_alphazero else {}
    part = {renamed.get(key, key): value for key, value in stored.items()} | {"_target_": target}
    return part | {key: v for key, v in ADDED_KEYS.get(target, {}).items() if key not in part}


def override_key(stored: str) -> str:
    """The current name of a key that an older sweep's multirun.yaml overrides."""
    renamed = {f"learner.{old}": f"learner.{new}" for old, new in RENAMED_ALPHAZERO_KEYS.items()}
    return renamed.get(stored, stored)


def sweep_jobs(planned: list[Part], started: list[Part]) -> list[Part]:
    """Each job's overrides, where the sweep's started runs show that its `td` was online TD."""
    named, ran = ({job.get("learner") for job in jobs} for jobs in (planned, started))
    renamed = {"learner": "online_td"} if "online_td" in ran - named else {}
    return [job | renamed if job.get("learner") == "td" else job for job in planned]


def result(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Converts a result.json. In format 1, `evaluate` left out Connect Four's size, always 7x6."""
    size = {"game.columns": 7, "game.rows": 6} if stored.get("game") == "ConnectFour" else {}
    return {**size, **stored} if "opponent" in stored else dict(stored)


def learner_state(stored: Any) -> Any:
    """The learner's part of a checkpoint. A user's own layout is left alone."""
    is_ours = isinstance(stored, dict) and any(keys <= stored.keys() for keys in OUR_LAYOUTS)
    return _with_update_counts(stored) if is_ours else stored


def _with_update_counts(stored: Any) -> Any:
    if isinstance(stored, list):  # One state for each fold.
        return [*map(_with_update_counts, stored)]
    if not isinstance(stored, dict):
        return stored
    state = stored | {k: _with_update_counts(stored[k]) for k in INNER_STATES if k in stored}
    if not (isinstance(optimizer := state.get("optimizer"), dict) and "network" in state):
        return state
    # Adam has kept a count. For another optimizer, it starts from 0 at the resume.
    first: dict[str, Any] = next(iter(optimizer.get("state", {}).values()), {})
    return {"updates": int(first.get("step", 0))} | state


def trainer_state(stored: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Converts a checkpoint's trainer state, adding the fields that earlier formats lack."""
    state = {"evaluator": {}, **stored}
    state.setdefault("covered", dict.fromkeys(stored["window"], stored["window_units"]))
    if "audits" not in state:
        latest = stored["latest"].get("train/games", stored["latest"].get("train/epochs"))
        state["audits"] = 1 + sum(step < latest for step in history_rows(folder))
    return state


def history_rows(folder: Path) -> dict[int, Metrics]:
    """The metrics by step of a run that has no history file, from its TensorBoard events."""
    if not (paths := list(folder.glob(EVENTS))):
        return {}
    # These are slow to import, and only a run of format 1 needs them.
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
    from tensorboard.compat.proto.event_pb2 import SessionLog

    files = [events for path in paths if (events := [*LegacyEventFileLoader(str(path)).Load()])]
    rows = defaultdict[int, Metrics](dict)
    # By name, two files from the same second would sort by process id.
    for events in sorted(files, key=lambda events: events[0].wall_time):
        for event in events:
            if event.session_log.status == SessionLog.START:  # A resume: drop the later steps.
                rows = defaultdict(dict, {s: row for s, row in rows.items() if s < event.step})
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    rows[event.step][value.tag] = value.simple_value
    return dict(rows)
