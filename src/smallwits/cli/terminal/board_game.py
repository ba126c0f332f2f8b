"""A game in the terminal between a person and an agent, for any `Game`."""

import torch

from smallwits.agents.baselines import RandomAgent
from smallwits.cli.terminal.prompt import ask
from smallwits.core.agent import Agent
from smallwits.core.errors import one_of
from smallwits.core.game import State, legal_labels, seat_name
from smallwits.evaluation.analysis import UNSOLVED, analyze
from smallwits.evaluation.boards import show_position
from smallwits.evaluation.player import Player
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.game_tree import Line

ENDINGS = {1: "You win.", 0: "It is a draw.", -1: "The agent wins."}


class TerminalGame:
    def __init__(self, agent: Agent, seat: int, seed: int) -> None:
        self.agent, self.game, self.seat = agent, agent.game, seat
        self.player = Player(agent, seeded_generator(seed, device="cpu"))
        self.line: Line = ()
        self.state = self.game.initial(1, "cpu")
        self.undo_stack: list[tuple[Line, State]] = []
        """The moves and the position before each of the person's moves."""

    def play(self) -> None:
        game = self.game
        print(f"You are {seat_name(self.seat)}. Type a move's number, or hint, undo or quit.")
        print(f"The agent plays {self.agent.play_name}.")
        while not game.finished(self.state).item():
            if game.player(self.state).item() == self.seat:
                print(f"\n{show_position(game, self.state)}\n")
                self._take_turn()
            else:
                move = self.player.move_after(self.line)
                print(f"The agent ({seat_name(-self.seat)}) plays {game.first_label + move}.")
                self._make_move(move)
        print(
            f"\n{game.render(self.state)}\n\n{ENDINGS[self.seat * int(game.outcome(self.state))]}"
        )

    def _make_move(self, move: int) -> None:
        self.line += (move,)
        # A user's `step` may change its argument, and the undo stack still needs it.
        self.state = self.game.step(self.state.clone(), torch.tensor([move]))

    def _take_turn(self) -> None:
        """Prompts until the person makes a legal move or undoes one."""
        while True:
            answer = ask(f"Your move ({seat_name(self.seat)}): ")
            answer = self._labels_by_name().get(answer, answer)
            if answer in self._legal_moves():
                self.undo_stack.append((self.line, self.state))
                self._make_move(int(answer) - self.game.first_label)
                return
            if answer in ("u", "undo") and self.undo_stack:
                self.line, self.state = self.undo_stack.pop()
                return
            if answer in ("u", "undo"):
                print("There is nothing to undo.")
            elif answer in ("h", "hint"):
                print(self._hint())
            else:
                print(f"That is not a legal move. Choose {one_of(self._legal_moves())}.")

    def _legal_moves(self) -> list[str]:
        return [str(label) for label in legal_labels(self.game, self.state)]

    def _labels_by_name(self) -> dict[str, str]:
        game, labels = self.game, legal_labels(self.game, self.state)
        names = {
            game.move_name(self.state, it - game.first_label).lower(): str(it) for it in labels
        }
        return {name: label for name, label in names.items() if name and not name.isdecimal()}

    def _hint(self) -> str:
        # `analyze` needs an agent, so pass a random one to get the solver's verdicts. The real
        # agent may keep state, so it is asked only if the solver has no answer.
        moves = analyze(RandomAgent(self.game), self.state).moves
        for verdict in ("win at once", "win", UNSOLVED, "draw", "loss"):
            if choices := [move for move in sorted(moves) if move.verdict == verdict]:
                break
        if verdict == UNSOLVED:
            ranked = sorted(analyze(self.agent, self.state).moves, key=lambda move: not move.best)
            own = next(move for move in ranked if move.verdict == UNSOLVED).move
            return f"Hint: this game is too large to solve, but the agent likes {own}."
        if verdict == "loss":
            longest = max(move.distance or 0 for move in choices)
            choices = [move for move in choices if move.distance == longest]
        labels = one_of(str(move.move) for move in choices)
        return f"Hint: play {labels}. With perfect play it is a {verdict.split()[0]}."
