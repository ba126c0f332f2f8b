"""Cribbage's referee in a league. A game counts as won or lost, whatever its margin."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.policies.policy import BatchPolicy, OneByOne, Policy, View, checked_policy
from smallwits.cribbage.rules.engine import OVER, match_points
from smallwits.cribbage.rules.observations import Choices, Observations, observation_at
from smallwits.cribbage.rules.simulate import States, keys_for, match_games, play_deal
from smallwits.league.entrants import Entrant
from smallwits.league.referee import Referee, Side
from smallwits.league.round_robin import League
from smallwits.outside.fault_log import FaultLog
from smallwits.outside.host import Fault


def league(league: League) -> "CribbageReferee":
    return CribbageReferee(league.game, league.trust, league.move_seconds)


class CribbageReferee(Referee[Policy]):
    def describe(self) -> str:
        return "A score is the share of games won. The first deal alternates."

    def new_server(self, entrant: Entrant) -> OneByOne:
        return OneByOne(checked_policy(entrant.load(self.game, self.trust)))

    def hosted(self, log: FaultLog) -> Policy:
        return _HostedPolicy(log)

    def load(self, side: Side) -> Policy | None:
        policy = super().load(side)
        return policy if policy and policy.batched() else None

    def play(self, one: Policy, other: Policy, seed: int, rounds: range) -> NDArray[np.float64]:
        games, keys = np.arange(2 * rounds.start, 2 * rounds.stop), keys_for(seed)
        # A user's policy may keep state or forfeit, so it plays one game at a time.
        is_hosted = isinstance(one, _HostedPolicy) or isinstance(other, _HostedPolicy)
        batches = games[:, None] if is_hosted else [games]
        wins = [_wins(one, other, *match_games(keys, it, not is_hosted)) for it in batches]
        return np.concatenate(wins).reshape(-1, 2).mean(1)


class _ForfeitError(Exception):
    """Its argument is the policy that forfeits."""


class _HostedPolicy(BatchPolicy):
    def __init__(self, log: FaultLog) -> None:
        self.log = log

    def keeps(self, observations: Observations) -> Choices:
        seen = observation_at(observations, 0)
        answer = self.log.host.ask("ask", seen)
        if isinstance(answer, Fault):
            view = View.of(seen)
            where = f"holding {' '.join(view.hand)}, at a count of {view.count}"
            if not answer.is_fatal:
                answer = Fault(f"{where}, {answer.message}")
            self.log.add(where, answer, where, in_game=True)
            raise _ForfeitError(self)
        return np.array([answer])

    cards = keeps


def _wins(
    one: Policy, other: Policy, states: States, seats: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether `one` wins each game. `seats` gives its seat in each."""
    ours, theirs = one.batched(), other.batched()
    assert ours and theirs
    try:
        while (states["phase"] != OVER).any():
            play_deal(states, seats, (ours, theirs))
    except _ForfeitError as forfeit:
        return np.array([forfeit.args[0] is not one])
    return np.array([match_points(state) > 0 for state in states]) == (seats == 0)
