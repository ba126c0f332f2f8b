"""A match in an extensive game, in rounds of two games with the seats swapped."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.game import SEATS, State
from smallwits.core.match import Match
from smallwits.outside.adapt import guarded_unless_built_in
from smallwits.outside.agent import Copy, OutsideAgent
from smallwits.outside.randomness import globals_seeded_by
from smallwits.runtime.progress import counting
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.extensive.large import has_large_form, masked
from smallwits.solvers.extensive.moves import draw, draw_outcomes
from smallwits.solvers.turns import questions

Seat: TypeAlias = Callable[[Tensor, State], Tensor]
"""Takes the numbers of some games and their states, and gives a policy. Zeros forfeit."""
GAMES_AT_ONCE, COPIES_AT_ONCE = 10_000, 32
LENGTHS_ALLOWED = 10
"""A game is drawn after this many times `max_length` moves, so that few ever are."""


@dataclass(frozen=True)
class PayoffMatch(Match):
    pairs: Counter[tuple[float, ...]]

    @property
    def rounds(self) -> Counter[tuple[float, ...]]:  # type: ignore[override]
        return self.pairs

    def __str__(self) -> str:
        return (
            f"  {self.games:,} games, of which it won {self.win_rate:.2%}\n"
            f"  net {self.net:+.4f} a game, standard error {self.stderr:.4f}"
        )


def play_match(agent: Agent, opponent: Agent, games: int, seed: int) -> PayoffMatch:
    """It plays an even number of games, and at least four, so that it has a standard error."""
    results = play_rounds(agent, opponent, seed, range(max(2, -(-games // 2))))
    return PayoffMatch(Counter(map(tuple, results.tolist())))


def play_rounds(agent: Agent, opponent: Agent, seed: int, rounds: range) -> Tensor:
    """[rounds, 2]: the agent's results as X and as O.

    A round's two games have the same luck, unless an agent from outside could remember it.
    """
    sides, results = [*map(guarded_unless_built_in, (agent, opponent))], []
    has_outsider = any(isinstance(it, OutsideAgent) for it in sides)
    size = COPIES_AT_ONCE if has_outsider else GAMES_AT_ONCE
    with counting("Playing", 2 * len(rounds), "games") as add:
        for start in rounds[::size]:
            games, by_seat = min(size, rounds.stop - start), []
            for sign in SEATS.values():
                luck = seeded_generator(seed, start, 5 + sign if has_outsider else 0, device="cpu")
                choices = seeded_generator(seed, start, 2 + sign, device="cpu")
                seats = dict(zip((sign, -sign), sides, strict=True))
                by_seat.append(sign * _play(seats, games, luck, choices))
                add(games)
            results.append(torch.stack(by_seat, 1))
    return torch.cat(results)


@contextmanager
def seated(agent: Agent, generator: torch.Generator) -> Iterator[Seat]:
    """An agent from outside gets a fresh copy for each game, and no sight of what is hidden."""
    if not isinstance(agent, OutsideAgent):
        yield lambda games, state: agent.policy(state)
        return
    game, copies = agent.game, dict[int, Copy]()
    skips_forced_moves = has_large_form(game)  # As its audit does.

    def policy(games: Tensor, state: State) -> Tensor:
        found = torch.zeros(len(state), game.num_moves, dtype=torch.double).numpy()
        asked = questions(game, masked(game, state))
        for row, (number, question) in enumerate(zip(games.tolist(), asked, strict=True)):
            if skips_forced_moves and len(question.moves) == 1:
                found[row, question.moves] = 1
                continue
            if number not in copies:
                with globals_seeded_by(generator):
                    copies[number] = stack.enter_context(closing(agent.new_copy(generator)))
            with globals_seeded_by(generator):
                chances = copies[number].reply(question, None)
            found[row, question.moves] = [chances.get(move, 0) for move in question.moves]
        return torch.from_numpy(found)

    with ExitStack() as stack:
        yield policy


def _play(
    agents: Mapping[int, Agent], games: int, luck: torch.Generator, choices: torch.Generator
) -> Tensor:
    """[games]: X's results."""
    game, results = agents[1].game, torch.zeros(games, dtype=torch.double)
    going, state = torch.arange(games), game.initial(games, "cpu")
    with ExitStack() as stack:
        seats = {sign: stack.enter_context(seated(it, choices)) for sign, it in agents.items()}
        for _ in range(LENGTHS_ALLOWED * game.max_length):
            players, moves = game.player(state), torch.zeros(len(state), dtype=torch.long)
            # Every game draws at every ply, so that equal generators give a game the same numbers.
            dice, picks = (
                1 - torch.rand(games, generator=it).double()[going] for it in (luck, choices)
            )
            if (rows := players == 0).any():
                moves[rows] = draw_outcomes(game, state[rows], dice[rows])
            plays = torch.ones(len(state), dtype=torch.bool)
            for sign, seat in seats.items():
                if (rows := players == sign).any():
                    policy = seat(going[rows], state[rows]).double()
                    moves[rows], plays[rows] = draw(policy, picks[rows]), policy.any(1)
            results[going[~plays]] = -game.stake * players[~plays].double()
            if not plays.any():
                break
            going, state = going[plays], game.step(state[plays], moves[plays])
            results[going], unfinished = game.outcome(state).double(), ~game.finished(state)
            if not unfinished.any():
                break
            going, state = going[unfinished], state[unfinished]
    return results
