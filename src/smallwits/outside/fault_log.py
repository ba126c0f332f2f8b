"""The faults of an agent in a league, by the position in which it had each."""

from smallwits.core.errors import UserError
from smallwits.outside.host import MOST_RESTARTS, Fault, Host

FATAL_FIX = "fix that, or if it is only slow, raise move_seconds"


class FaultLog:
    def __init__(self, host: Host, gives_up: bool) -> None:
        """With `gives_up`, `add` raises UserError once the host is hopeless."""
        self.host, self.gives_up = host, gives_up
        self.messages: dict[str, str] = {}
        """The first fault in each position."""
        self.in_games: set[str] = set()
        """The positions whose fault came in a game, and not in a question out of order."""
        self.fatal: dict[str, Fault] = {}
        """Where the agent hung or died. It is not asked there again."""

    def add(self, position: str, fault: Fault, where: str, in_game: bool) -> None:
        """`position` is any text that identifies it, and `where` describes it to a person."""
        message = f"it {fault.message}, {where}; {FATAL_FIX}" if fault.is_fatal else fault.message
        self.messages.setdefault(position, message)
        if in_game:
            self.in_games.add(position)
        if fault.is_fatal:
            self.fatal[position] = fault
            if self.gives_up and self.host.is_hopeless:
                raise UserError(
                    f"it hung or died in {MOST_RESTARTS} or more positions, so it was withdrawn;"
                    f" in the last, {message}"
                )
