"""The built-in cribbage agents, by name. None of them needs training."""

from collections.abc import Callable

from smallwits.cribbage.expert.book import shipped_book
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import Cribbage, Policy, RulePolicy

BUILT_IN: dict[str, Callable[[Cribbage], Policy]] = {
    "random": lambda _: RulePolicy(strategies.random()),
    "greedy": lambda _: RulePolicy(strategies.greedy()),
    "heuristic": lambda _: RulePolicy(strategies.heuristic()),
    "expert": lambda _: Expert(shipped_book("sound")),
    "expert_vs_greedy": lambda _: Expert(shipped_book("greedy")),
}
