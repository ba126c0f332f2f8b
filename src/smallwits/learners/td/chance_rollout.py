"""Self-play for TD in an extensive game. Lengths differ widely, so finished games drop out."""

import torch
from torch import Tensor

from smallwits.agents.positions import ValueFunction
from smallwits.core.game import Rules
from smallwits.learners.td.rollout import Noise, Trajectories, choose_moves
from smallwits.solvers.extensive.moves import draw


def play_games_of_chance(
    rules: Rules, value: ValueFunction, noise: Noise, temperature: float = 0
) -> Trajectories:
    """As `play_games`. Chance's moves count as moves, and its `best_next` is their mean value."""
    (games, length), device = noise.explores.shape, noise.explores.device
    state, going = rules.initial(games, device), torch.arange(games, device=device)
    states: list[Tensor] = []
    best, luck = torch.zeros(2, games, length + 1, device=device)
    played, was_best = torch.zeros(2, games, length + 1, dtype=torch.bool, device=device)
    while len(going) and (ply := len(states)) < length:
        before, uniform = state[going], noise.move_noise[going, ply]
        players, after = rules.player(before).float(), before.clone()
        if (rolls := players == 0).any():
            outcomes, chances = rules.chance(before[rolls])
            values = _values(rules, value, before[rolls], chances > 0, outcomes)
            drawn, mean = (
                draw(chances, 1 - uniform[rolls, 0])[:, None],
                (chances.float() * values).sum(1),
            )
            after[rolls] = rules.step(before[rolls], outcomes.gather(1, drawn)[:, 0])
            best[going[rolls], ply], was_best[going[rolls], ply] = mean, True
            luck[going[rolls], ply] = values.gather(1, drawn)[:, 0] - mean
        if (decides := ~rolls).any():
            legal, signs, rows = (
                rules.legal_moves(before[decides]),
                players[decides],
                going[decides],
            )
            moves = torch.arange(rules.num_moves, device=device).expand_as(legal)
            values = (_values(rules, value, before[decides], legal, moves) * signs[:, None]).where(
                legal, -torch.inf
            )
            move = choose_moves(values, noise.explores[rows, ply], uniform[decides], temperature)
            after[decides], most = rules.step(before[decides], move), values.amax(1)
            best[rows, ply], was_best[rows, ply] = (
                most * signs,
                values.gather(1, move[:, None])[:, 0] == most,
            )
        played[going, ply] = True
        states.append(state := state.index_copy(0, going, after))
        going = going[~rules.finished(after)]

    # Those three describe the position before each move, so shift them to the one after it.
    played, following = played[:, : len(states)], slice(1, len(states) + 1)
    return Trajectories(
        states=torch.stack(states, dim=1),
        played=played,
        moves_left=played.sum(1, keepdim=True) - played.cumsum(1),
        best_next=best[:, following],
        next_was_best=was_best[:, following],
        outcomes=rules.outcome(state),
        luck=luck[:, following],
    )


def _values(
    rules: Rules, value: ValueFunction, state: Tensor, made: Tensor, moves: Tensor
) -> Tensor:
    """[batch, any]: the value for X after each of `moves` where `made`, and 0 elsewhere."""
    found = value(rules.step(state[made.nonzero()[:, 0]], moves[made]))
    return found.new_zeros(made.shape).masked_scatter(made, found)
