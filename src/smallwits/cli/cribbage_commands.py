"""`evaluate`, `analyze` and `play` for cribbage."""

from smallwits.cli.cribbage_game import TerminalGame
from smallwits.cribbage import Policy, match, rank_throws
from smallwits.cribbage.cards import parse_cards
from smallwits.cribbage.scoring import hand_items
from smallwits.cribbage.throws import own_throw
from smallwits.errors import UserError
from smallwits.evaluation import Report
from smallwits.evaluation.greedy_match import match_report


def evaluate(agent: Policy, opponent: Policy, name: str, games: int, seed: int) -> Report:
    return match_report(match(agent, opponent, games, seed), name)


def play(agent: Policy, seed: int, *, dealer: bool = False) -> None:
    TerminalGame(agent, dealer, seed).play()


def analyze(
    agent: Policy,
    *,
    hand: str = "",
    dealer: bool = False,
    cut: str | None = None,
    crib: bool = False,
) -> str:
    count = len(parse_cards(hand))
    if count != (6 if cut is None else 4):
        raise UserError(
            f"the hand has {count} cards; give six to rank the throws, as in hand=5h5d6sJcQcKd,"
            " or four and a cut= to score them"
        )
    if crib and cut is None:
        raise UserError("crib=true scores four cards and a cut; for your own crib use dealer=true")
    if cut is not None:
        items = hand_items(hand, cut, crib)
        return "\n".join(
            f"{k:<10}{n:>2}" for k, n in (items._asdict() | {"total": sum(items)}).items()
        )
    lines = [
        f"As {'dealer' if dealer else 'pone'}, in points for you less the opponent's.\n",
        "keep         throw   total    hand  lowest  highest    crib  pegging",
    ]
    for t in rank_throws(hand, dealer, agent):
        lines.append(
            f"{t.keep}  {t.throw}  {t.total:6.2f}  {t.hand:6.2f}  {t.lowest:6}  {t.highest:7}"
            f"  {t.crib:+6.2f}  {t.pegging:+7.2f}"
        )
    own = own_throw(hand, dealer, agent)
    return "\n".join([*lines, f"\nAt the start of a game the agent itself throws {own}."])
