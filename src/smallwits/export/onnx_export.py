"""Exports an agent as an ONNX file, after checking that onnxruntime makes the same moves."""

import json
from pathlib import Path

import torch

from smallwits.config.game_part import part_of
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import Game, State, title
from smallwits.outside import onnx_file
from smallwits.outside.faults import summary
from smallwits.solvers.soundness import checked_sample

ROUNDING = 1e-4


def write_onnx(name: str, agent: BaseAgent, path: Path) -> str:
    """Writes the file, and returns the message to print."""
    if not (isinstance(agent, Agent) and (network := agent.as_traceable())):
        raise UserError(
            f"{name} is not a board-game agent with one network, so it cannot be written as ONNX;"
            " name a run that trained one, or for a small game give path=FILE.html"
        )
    require_extra("onnx", "an export to ONNX", "onnx", "onnxruntime", "onnxscript")
    from smallwits.export.onnx_graph import traced

    game, states = agent.game, checked_sample(agent.game)
    states = states[~game.finished(states)].unique(dim=0)
    if not _follows_from_board(game, states):
        raise UserError(
            f"a state of {title(game)} cannot be made from its board;"
            " if the cells and the player decide it, give your game a from_cells method"
        )
    try:
        model = traced(network)
        model.metadata_props.add(key=onnx_file.VERSION, value=str(onnx_file.FORMAT_VERSION))
        model.metadata_props.add(key=onnx_file.TITLE, value=title(game))
        model.metadata_props.add(key=onnx_file.GAME, value=json.dumps(part_of(game)))
        contents = model.SerializeToString()
        moves = onnx_file.OnnxFile(path, contents).agent(game, None).policy(states).argmax(1)
    # The exporter's errors and onnxruntime's have no narrower base class in common.
    except Exception as error:
        raise UserError(
            f"cannot export {name} ({summary(error)}); its rules, encoding and network"
            " must be torch operations that ONNX has, with no branch on a tensor's value"
        ) from error
    ours = agent if agent.as_searcher() is None else network
    differing = _differing(ours, states, moves)
    with path.open("xb") as file:
        file.write(contents)
    notes = [
        f"Wrote {path}, which plays {network.best_name}"
        f"{'' if ours is agent else ', without search'}.",
        f"onnxruntime made that move in {len(states) - differing:,} of {len(states):,} positions"
        f" tried{'; in the others, one that ties with it but for rounding' if differing else ''}.",
    ]
    return "\n".join(notes)


def _follows_from_board(game: Game, states: State) -> bool:
    made = game.from_cells(game.cells(states).long(), game.player(states).long())
    return torch.equal(made.long(), states.long())


def _differing(agent: Agent, states: State, moves: torch.Tensor) -> int:
    scores, best = agent.opinion(states)
    both = torch.stack([moves, best.byte().argmax(1)], dim=1)
    if (wrong := ~(scores.gather(1, both).diff().abs()[:, 0] < ROUNDING)).any():
        raise UserError(
            f"the export would make another move in {agent.game.render_line(states[wrong][:1])};"
            " make sure that the rules and the encoding take the same steps for every position"
        )
    return int(both.diff().count_nonzero())
