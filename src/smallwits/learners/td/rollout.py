"""Self-play: a batch of games in step, from the opening to the end."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.afterstate import afterstate_values
from smallwits.agents.positions import ValueFunction
from smallwits.core.game import Rules, State


class Dice(NamedTuple):
    """All that chance decides in some games: [games, max_length, ...]."""

    explores: Tensor
    """Whether the move is a random one."""
    noises: Tensor
    """[..., moves]. If so, it is the legal move with the most."""
    roundings: Tensor
    """Added to the position's number of updates, before that is rounded down."""

    @classmethod
    def throw(
        cls, rules: Rules, games: int, exploration: float, generator: torch.Generator
    ) -> "Dice":
        length = rules.max_length
        explores, noises, roundings = (
            torch.rand(shape, generator=generator, device=generator.device)
            for shape in ((length, games), (length, games, rules.num_moves), (games, length))
        )
        return cls(exploration > explores.T, noises.transpose(0, 1), roundings)

    def with_random_openings(self, most: int, generator: torch.Generator) -> "Dice":
        """Each game starts with from 0 to `most` random moves."""
        (games, length), device = self.explores.shape, generator.device
        moves = torch.randint(most + 1, (games, 1), generator=generator, device=device)
        return self._replace(explores=self.explores | (torch.arange(length, device=device) < moves))

    def following(self, lines: Tensor) -> "Dice":
        """The first games make these moves, [lines, max_length], wherever they are not -1."""
        explores, noises = self.explores.clone(), self.noises.clone()
        games, plies = (lines >= 0).nonzero().T
        explores[games, plies], noises[games, plies, lines[games, plies]] = True, 2
        return self._replace(explores=explores, noises=noises)


class Trajectories(NamedTuple):
    """[games, max_length, ...]: each entry is about the position after that move."""

    states: State
    played: Tensor
    """False where the game was already over, and its last position is repeated."""
    best_next: Tensor
    """The value of the best move from there, for the player to move; -inf if there is none."""
    best_followed: Tensor
    """Whether the move made from there was as good as the best."""


def play_games(
    rules: Rules, value: ValueFunction, dice: Dice, temperature: float = 0
) -> Trajectories:
    """Greedy or softmax play, with a share of random moves. It never waits for a GPU."""
    (games, length), device = dice.explores.shape, dice.explores.device
    rows = torch.arange(games, device=device)

    state = rules.initial(games, device)
    states, best, greedy = [], [], []
    for explore, noise in zip(dice.explores.T, dice.noises.unbind(1), strict=True):
        values = afterstate_values(rules, value, state)
        # The greatest value after Gumbel noise is a draw from the softmax.
        liked = (
            values - temperature * (-noise.clamp(min=1e-9).log()).log() if temperature else values
        )
        # Clamping keeps the -inf of illegal moves, and flattens the rest.
        move = torch.where(explore[:, None], values.clamp(max=-1) + noise, liked).argmax(1)
        state = rules.successors(state)[rows, move]
        states.append(state)
        best.append(values.amax(1))
        greedy.append(values[rows, move] == best[-1])
        if state.is_cpu and best[-1].max() == -torch.inf:  # A game's limit may be far off.
            break
    states += [state] * (length - len(states))
    best += [torch.full_like(best[0], -torch.inf)] * (length + 1 - len(best))
    greedy += [greedy[-1]] * (length + 1 - len(greedy))
    best_before, followed = torch.stack(best, dim=1), torch.stack(greedy[1:], dim=1)
    return Trajectories(
        torch.stack(states, dim=1), best_before[:, :-1] != -torch.inf, best_before[:, 1:], followed
    )
