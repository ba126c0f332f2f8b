"""Keeps the names and config keys of release 1 working. Nothing else needs to know them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])

MOVED = {
    f"smallwits.{old}": f"smallwits.{new}"
    for old, new in {
        "agents.Agent": "core.agent.Agent",
        "agents.PegNetAgent": "cribbage.learning.peg_net.PegNetAgent",
        "agents.PeggingAgent": "cribbage.learning.pegging.PeggingAgent",
        "encodings.CardFeatures": "cribbage.learning.encodings.CardFeatures",
        "encodings.Columns": "games.connect4.Columns",
        "encodings.Encoding": "core.encoding.Encoding",
        "encodings.RankCounts": "cribbage.learning.encodings.RankCounts",
        "evaluation.GreedyMatch": "cribbage.learning.greedy_match.GreedyMatch",
        "games.ConnectFour": "games.connect4.ConnectFour",
        "games.Game": "core.game.Game",
        "games.Rules": "core.game.Rules",
        "games.State": "core.game.State",
        "games.TicTacToe": "games.tictactoe.TicTacToe",
        "learners.AlphaZero": "learners.alphazero.AlphaZero",
        "learners.Beads": "learners.matchbox.Beads",
        "learners.DataSet": "data.DataSet",
        "learners.Learner": "core.learner.Learner",
        "learners.MoveLabels": "data.MoveLabels",
        "learners.PeggingDeals": "cribbage.learning.pegging_deals.PeggingDeals",
        "learners.SearchedCards": "cribbage.learning.searched_cards.SearchedCards",
        "learners.SelfPlay": "learners.td.TDLearner",
        "learners.Supervised": "learners.supervised.Supervised",
        "models.LBFGS": "optim.LBFGS",
        "search.Findings": "search.SearchResult",
        "search.Judge": "search.PolicyValueFunction",
    }.items()
}
ALPHAZERO, SEARCH_AGENT = MOVED["smallwits.learners.AlphaZero"], "smallwits.agents.SearchAgent"
RENAMED_KEYS = {"horizon": "td_lambda", "reuse": "replay_ratio"}
"""AlphaZero's."""
ADDED_KEYS: dict[str, dict[str, Any]] = {
    ALPHAZERO: {
        "prior_power": 0.5,
        "value_scale": 5.0,
        "trace_cutoff": 0.25,
        "replayed_share": 0.4,
        "averaged_share": 0.05,
        "value_loss_weight": 2.0,
        "mixed_precision": False,
    },
    "smallwits.models.ResidualMLP": {"gated": False},
    "smallwits.learners.td.TDLearner": {
        "td_lambda": 0,
        "error_tolerance": 0,
        "opening_moves": 0,
        "temperature": 0,
    },
    SEARCH_AGENT: {
        "c_puct": 1.5,
        "fpu_reduction": 0.1,
        "root_floor": 0.25,
        "trusted_visit_ratio": 3.0,
        "visit_bonus": 0.1,
    },
    MOVED["smallwits.games.ConnectFour"]: {"columns": 7, "rows": 6},
}
"""What release 1 held as constants. Its runs keep these values, whatever the defaults become."""
AGENT_NAMES = {"connect4_pretrained", "greedy", "heuristic", "expert", "expert_vs_greedy"}
"""These win over a run folder of the same name."""


def upgraded(part: Mapping[str, Any]) -> dict[str, Any]:
    """A part of a stored config, or of a user's file, as it would be written today."""
    target = str(part.get("_target_"))
    target = MOVED.get(target, target)
    renamed = RENAMED_KEYS if target == ALPHAZERO else {}
    # An old key that stands beside its new one came from the user's file, so it wins.
    now = {key: value for key, value in part.items() if key not in renamed}
    now |= {new: part[old] for old, new in renamed.items() if old in part}
    added = {key: value for key, value in ADDED_KEYS.get(target, {}).items() if key not in now}
    return now | added | {"_target_": target}


def for_class(
    options: Mapping[str, Any], parameters: Collection[str], typed: Collection[str] = ()
) -> dict[str, Any]:
    """A learner and its config file may each be written for either release.

    Of two spellings the old one wins, as it is the user's own, unless they typed the new one.
    """
    fitted = dict(options)
    for old, new in RENAMED_KEYS.items():
        overruled = f"learner.{new}" in typed and f"learner.{old}" not in typed
        for taken, other in ((old, new), (new, old)):
            if taken in parameters and other not in parameters and other in fitted:
                fitted[taken] = options.get(new if overruled else old, fitted.pop(other))
    for added in ADDED_KEYS.values():
        fitted = {k: v for k, v in fitted.items() if k in parameters or (k, v) not in added.items()}
    return fitted


def respelled(values: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys in today's spelling, so that two configs can be compared."""
    return {key if (new := spellings(key)[-1]) in values else new: v for key, v in values.items()}


def spellings(key: str) -> list[str]:
    """A key as it was typed, and then as it is stored today if that differs."""
    new = RENAMED_KEYS.get(key.removeprefix("learner.")) if key.startswith("learner.") else None
    return [key, f"learner.{new}"] if new else [key]


def translated(arguments: Sequence[str]) -> list[str]:
    """Overrides as Hydra needs them, now that some of their keys are not in the config."""
    overrides = []
    for argument in arguments:
        key = argument.partition("=")[0]
        if key == "~tuned":
            groups = "game_learner", "game_learner_compiled", "game_model"
            overrides += [f"~preset/{group}" for group in groups]
        else:
            overrides.append(f"++{argument}" if spellings(key)[1:] else argument)
    return overrides
