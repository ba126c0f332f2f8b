"""Plays an agent one move at a time, as `play` and the browser do."""

import torch

from smallwits.core.agent import Agent
from smallwits.outside.adapt import guarded_unless_built_in
from smallwits.outside.agent import Copy, OutsideAgent, chances_in, draw
from smallwits.outside.randomness import globals_seeded_by
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn


class Player:
    """Samples moves from an agent's policy. A user's agent is restarted for each game."""

    def __init__(self, agent: Agent, generator: torch.Generator) -> None:
        self.agent = guarded_unless_built_in(agent)
        self.generator = generator
        self._copy: Copy | None = None
        self._known: Line = ()
        """The moves of the current game, up to and including the agent's latest."""

    def end_game(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy = None

    def move(self, turn: Turn, line: Line) -> int:
        """The agent's move in the position `turn`. `line` is the game's moves so far."""
        agent = self.agent
        if isinstance(agent, OutsideAgent) and agent.needs_new_copies():
            if not self._copy:
                with globals_seeded_by(self.generator):
                    self._copy = agent.new_copy(self.generator)
            with globals_seeded_by(self.generator):
                agent.note(chances := self._copy.reply(turn.question, line))
        else:
            (chances,) = chances_in(agent.policy(turn.state))
        self._known = (*line, move := draw(chances, self.generator))
        return move

    def move_after(self, line: Line) -> int:
        """The agent's move after the moves `line`, which need not continue the current game.

        If they do not, as after an undo, a user's agent is restarted and taken through those moves,
        in case it keeps state.
        """
        *before, turn = Turn.opening(self.agent.game).along(line)
        own = [made for made, it in enumerate(before) if it.player == turn.player]
        is_next = own and self._known == line[: own[-1] + 1]
        if isinstance(self.agent, OutsideAgent) and not (self._copy and is_next):
            self.end_game()
            for made in own:
                self.move(before[made], line[:made])
        return self.move(turn, line)
