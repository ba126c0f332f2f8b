"""An agent that is asked for its moves one by one, as in `play`."""

import torch

from smallwits.core.agent import Agent
from smallwits.outside.adapt import guarded
from smallwits.outside.agent import Copy, OutsideAgent, chances_in, draw
from smallwits.outside.examined import is_ours
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn


class Player:
    """It draws from the agent's policy. An agent from outside plays by a new copy of it."""

    def __init__(self, agent: Agent, generator: torch.Generator) -> None:
        self.agent = agent if is_ours(agent) else guarded(agent, type(agent).__name__, None)
        self.generator = generator
        self._copy: Copy | None = None
        self._known: Line = ()
        """The game up to the copy's last move."""

    def end_game(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy = None

    def move(self, turn: Turn, line: Line) -> int:
        """In the game that it is playing, which has come to `turn` by the moves `line`."""
        agent = self.agent
        if isinstance(agent, OutsideAgent) and agent.needs_new_copies():
            self._copy = self._copy or agent.new_copy(self.generator)
            agent.note(chances := self._copy.reply(turn, line))
        else:
            (chances,) = chances_in(agent.policy(turn.state))
        self._known = (*line, move := draw(chances, self.generator))
        return move

    def move_after(self, line: Line) -> int:
        """In any game. After a move is taken back, a new copy plays up to here from the start."""
        *before, turn = Turn.opening(self.agent.game).along(line)
        own = [made for made, it in enumerate(before) if it.player == turn.player]
        is_next = own and self._known == line[: own[-1] + 1]
        if isinstance(self.agent, OutsideAgent) and not (self._copy and is_next):
            self.end_game()
            for made in own:
                self.move(before[made], line[:made])
        return self.move(turn, line)
