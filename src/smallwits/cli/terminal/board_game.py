"""A person against an agent, at any Game."""

from smallwits.agents.baselines import RandomAgent
from smallwits.cli.terminal.prompt import ask
from smallwits.core.agent import Agent
from smallwits.core.errors import one_of
from smallwits.core.game import State, legal_labels, seat_name
from smallwits.evaluation.analysis import UNSOLVED, analyze
from smallwits.evaluation.boards import show_position
from smallwits.evaluation.player import Player
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.game_tree import Line, positions_along

ENDINGS = {1: "You win.", 0: "It is a draw.", -1: "The agent wins."}


class TerminalGame:
    def __init__(self, agent: Agent, seat: int, seed: int) -> None:
        self.agent, self.game, self.seat = agent, agent.game, seat
        self.player = Player(agent, seeded_generator(seed, device="cpu"))
        self.line: Line = ()
        self.own_turns: list[Line] = []

    @property
    def state(self) -> State:
        return positions_along(self.game, self.line)[-1:]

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
                self.line += (move,)
        print(
            f"\n{game.render(self.state)}\n\n{ENDINGS[self.seat * int(game.outcome(self.state))]}"
        )

    def _take_turn(self) -> None:
        """Asks until the position has changed."""
        while True:
            answer = ask(f"Your move ({seat_name(self.seat)}): ")
            if answer in self._legal_moves():
                self.own_turns.append(self.line)
                self.line += (int(answer) - self.game.first_label,)
                return
            if answer in ("u", "undo") and self.own_turns:
                self.line = self.own_turns.pop()
                return
            if answer in ("u", "undo"):
                print("There is nothing to undo.")
            elif answer in ("h", "hint"):
                print(self._hint())
            else:
                print(f"That is not a legal move. Choose {one_of(self._legal_moves())}.")

    def _legal_moves(self) -> list[str]:
        return [str(label) for label in legal_labels(self.game, self.state)]

    def _hint(self) -> str:
        # The solver first: an agent that keeps state should not be asked outside its game.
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
