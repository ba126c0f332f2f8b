"""Self-play for TD: a batch of games, all advanced one move at a time until they end."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.afterstate import afterstate_values
from smallwits.agents.positions import ValueFunction
from smallwits.core.game import Rules, State

FORCED = 2
"""A move noise above any that is drawn, which makes its move the one that is explored."""


class Noise(NamedTuple):
    """All the random numbers for a batch of games, drawn before the games are played."""

    explores: Tensor
    """[games, max_length]: True where the player makes a random move."""
    move_noise: Tensor
    """[games, max_length, moves], uniform in [0, 1). A random move is the legal argmax of these."""
    rounding: Tensor
    """[games, max_length], uniform in [0, 1): rounds a fractional number of updates at random."""

    @classmethod
    def sample(
        cls, rules: Rules, games: int, exploration: float, generator: torch.Generator
    ) -> "Noise":
        length = rules.max_length
        explores, move_noise, rounding = (
            torch.rand(shape, generator=generator, device=generator.device)
            for shape in ((length, games), (length, games, rules.num_moves), (games, length))
        )
        return cls(exploration > explores.T, move_noise.transpose(0, 1), rounding)

    def with_random_openings(self, most: int, generator: torch.Generator) -> "Noise":
        """A copy in which each game starts with between 0 and `most` random moves."""
        (games, length), device = self.explores.shape, generator.device
        moves = torch.randint(most + 1, (games, 1), generator=generator, device=device)
        return self._replace(explores=self.explores | (torch.arange(length, device=device) < moves))

    def with_forced_moves(self, lines: Tensor) -> "Noise":
        """A copy in which game i plays the moves `lines[i]`, [max_length]. A -1 forces nothing."""
        explores, move_noise = self.explores.clone(), self.move_noise.clone()
        games, plies = (lines >= 0).nonzero().T
        explores[games, plies] = True
        move_noise[games, plies, lines[games, plies]] = FORCED
        return self._replace(explores=explores, move_noise=move_noise)


class Trajectories(NamedTuple):
    """Played games, [games, max_length, ...]. Entry [g, m] is about the position after move m."""

    states: State
    played: Tensor
    """False for padding: the game was already over, and `states` repeats its last position."""
    moves_left: Tensor
    """How many more moves the game lasted."""
    best_next: Tensor
    """The value, for X, that the position's best move leads to. It is infinite if there is none."""
    next_was_best: Tensor
    """Whether the move that was made from the position had that best value."""
    outcomes: Tensor
    """[games]: each game's result for X."""
    luck: Tensor | None = None
    """Where chance moves next: the value for X of what it gave, less `best_next`."""


def choose_moves(values: Tensor, explores: Tensor, uniform: Tensor, temperature: float) -> Tensor:
    """[batch]: a move by its value, which is -inf if it is illegal, or at random if `explores`."""
    preferences = values
    if temperature:  # The argmax after adding Gumbel noise is a draw from the softmax.
        preferences = values - temperature * (-uniform.clamp(min=1e-9).log()).log()
    # Clamping makes every legal move -1 and leaves illegal ones at -inf, so the noise decides.
    return torch.where(explores[:, None], values.clamp(max=-1) + uniform, preferences).argmax(1)


def play_games(
    rules: Rules, value: ValueFunction, noise: Noise, temperature: float = 0
) -> Trajectories:
    """Play greedily, or by softmax at a `temperature`, except where `noise` says to explore.

    On a GPU the loop always runs `max_length` times and reads no value back, so it never syncs.
    """
    (games, length), device = noise.explores.shape, noise.explores.device
    rows = torch.arange(games, device=device)

    state = rules.initial(games, device)
    states, best, was_best = [], [], []
    for explore, uniform in zip(noise.explores.T, noise.move_noise.unbind(1), strict=True):
        values = afterstate_values(rules, value, state)
        move = choose_moves(values, explore, uniform, temperature)
        state = rules.successors(state)[rows, move]
        states.append(state)
        best.append(values.amax(1))
        was_best.append(values[rows, move] == best[-1])
        if state.is_cpu and best[-1].max() == -torch.inf:  # Every game is over.
            break

    # Pad to full length. `best` and `was_best` describe the position before each move, so they get
    # one entry more, and are shifted by one to describe the position after it.
    states += [state] * (length - len(states))
    best += [torch.full_like(best[0], -torch.inf)] * (length + 1 - len(best))
    was_best += [was_best[-1]] * (length + 1 - len(was_best))
    best_before = torch.stack(best, dim=1)
    played, after = best_before[:, :-1] != -torch.inf, torch.stack(states, dim=1)
    return Trajectories(
        states=after,
        played=played,
        moves_left=played.sum(1, keepdim=True) - played.cumsum(1),
        best_next=best_before[:, 1:] * rules.player(after.flatten(0, 1)).view_as(played),
        next_was_best=torch.stack(was_best[1:], dim=1),
        outcomes=rules.outcome(state),
    )
