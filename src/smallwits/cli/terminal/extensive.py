"""The commands for a game with chance, hidden information or real pay-offs."""

import torch

from smallwits.agents.baselines import RandomAgent
from smallwits.cli.terminal.prompt import ask
from smallwits.core.agent import Agent
from smallwits.core.errors import one_of
from smallwits.core.game import SEATS, Game, State, legal_labels, seat_name
from smallwits.core.metrics import Report
from smallwits.evaluation.extensive import analysis
from smallwits.evaluation.extensive.auditor import ExtensiveAuditor
from smallwits.evaluation.extensive.exploits import in_words
from smallwits.evaluation.extensive.match import play_match, seated
from smallwits.evaluation.proof import Seat
from smallwits.league.extensive_referee import ExtensiveReferee
from smallwits.league.round_robin import League
from smallwits.outside.adapt import as_game, guarded_unless_built_in
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.extensive.moves import draw, draw_outcomes


def evaluate(
    agent: Agent, opponent: Agent, name: str, games: int, seed: int, *, best_move: bool = False
) -> Report:
    agent = agent.held_to_best() if best_move else agent
    verdict = ExtensiveAuditor(agent.game).report_on_request(agent)
    match = play_match(agent, opponent, games, seed)
    heading = f"Match of {agent.play_name} against {name}, which plays {opponent.play_name}"
    return verdict + Report(match.metrics(), f"\n{heading}\n{match}")


def analyze(agent: Agent, *, position: str | list[int | str] | None = None) -> str:
    return str(analysis.analyze(agent, position))


def league(league: League) -> ExtensiveReferee:
    return ExtensiveReferee(as_game(league.game), league.trust, league.move_seconds)


def play(agent: Agent, seed: int, *, seat: Seat = "x", best_move: bool = False) -> None:
    """If anything is hidden it shows only the person's observations, since any move may be too."""
    agent = guarded_unless_built_in(agent.held_to_best() if best_move else agent)
    game, own, generator = agent.game, SEATS[seat.upper()], seeded_generator(seed, device="cpu")
    print(f"You are {seat_name(own)}. Type one of the moves offered, or hint or quit.")
    state = game.initial(1, "cpu")
    with seated(agent, generator) as policy:
        while not game.finished(state):
            player, uniform = int(game.player(state)), 1 - torch.rand(1, generator=generator)
            if player == own:
                move = _persons_move(game, state)
            elif player == 0:
                move = int(draw_outcomes(game, state, uniform))
                told = f"Chance gives {move}."
            else:
                move = int(draw(policy(torch.zeros(1, dtype=torch.long), state).float(), uniform))
                told = f"The agent plays {game.move_name(state, move) or move}."
            if player != own and not game.traits.hidden:
                print(told)
            state = game.step(state, torch.tensor([move]))
    result = own * float(game.outcome(state))
    amount = f" {abs(result):g}" if game.traits.payoffs else ""
    print(
        f"\n{'You win' if result > 0 else 'The agent wins'}{amount}."
        if result
        else "\nIt is a draw."
    )


def _persons_move(game: Game, state: State) -> int:
    names = {move: game.move_name(state, move) for move in legal_labels(game, state)}
    typed = {name.lower(): move for move, name in names.items() if name}
    if game.shows_only_names:
        choices = one_of(names.values())
    else:
        choices = one_of(f"{move} ({name})" if name else str(move) for move, name in names.items())
        typed |= {str(move): move for move in names}
    print(f"\n{game.render(state)}")
    while True:
        if (answer := ask(f"Your move, {choices}: ")) in typed:
            return typed[answer]
        print(_hint(game, state) if answer in ("h", "hint") else "That is not a legal move.")


def _hint(game: Game, state: State) -> str:
    moves = analysis.analyze(RandomAgent(game), state).moves
    sound = {it.name or str(it.move): it.equilibrium for it in moves if it.equilibrium > 1e-9}
    return f"Hint: equilibrium play is {in_words(sound)}." if sound else "This game is not solved."
