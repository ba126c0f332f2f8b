"""Cribbage's play alone, by rank. The engine of the whole game lays and scores each card.

Both hands are dealt at random from one deck, and pone, who is X, leads. There is no throw, cut,
show or score on the board. The result is pone's points less the dealer's.
"""

from functools import cache
from typing import Annotated, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.core.traits import Traits
from smallwits.cribbage.expert.holdings import count_ways
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import (
    DECK,
    RANKS,
    card_of_rank,
    nth,
    of_rank,
    rank_of,
    size,
    suit_of,
)
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.pile import CARD_BITS, LIMIT, card_from_end, pack, playable
from smallwits.data.observation_text import read_observation
from smallwits.games.pegging.hands import (
    ENDS,
    HANDS,
    MOST_CARDS,
    NUM_RANKS,
    hand_of,
    with_rank,
)

Rows: TypeAlias = NDArray[np.int64]
PONE, DEALER, TURN, PLAYED, PILE, TOTAL, NET = range(7)
"""The columns of a state. In PLAYED and PILE, a card's suit stands for the seat that laid it."""
NONE = -1
STAKES = {2: 9.0, 3: 18.0, 4: 23.0}
"""By the cards in a hand: no deal gives a larger lead."""


class Pegging(Game):
    """A move is a rank, from 0 for an ace. Chance deals a whole hand at a time, pone's first."""

    num_moves, shows_only_names = NUM_RANKS, True
    traits = Traits(chance=True, hidden=True, payoffs=True)

    def __init__(self, cards: Annotated[int, Field(ge=2, le=MOST_CARDS)] = MOST_CARDS) -> None:
        self.cards = cards

    @property
    def max_length(self) -> int:  # type: ignore[override]
        return 2 + 2 * self.cards

    @property
    def stake(self) -> float:  # type: ignore[override]
        return STAKES[self.cards]

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.zeros(batch, NET + 1, dtype=torch.long, device=device)

    def player(self, state: State) -> Tensor:
        return (1 - 2 * state[:, TURN]) * (state[:, DEALER] | state[:, PLAYED] != 0)

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        hands, chances = _deals(self.cards)
        given = torch.searchsorted(hands, state[:, PONE].contiguous().cpu(), right=True)
        return hands.expand(len(state), -1).to(state.device), chances[given].to(state.device)

    def legal_moves(self, state: State) -> Tensor:
        _legal_moves(_rows(state), legal := np.zeros((len(state), NUM_RANKS), bool))
        return torch.from_numpy(legal).to(state.device)

    def step(self, state: State, move: Tensor) -> State:
        _step(rows := _rows(state).copy(), _rows(move.long()), engine.State.zeros())
        return torch.from_numpy(rows).to(state.device)

    def outcome(self, state: State) -> Tensor:
        return state[:, NET].float() * (state[:, PONE] | state[:, DEALER] == 0)

    def observe(self, state: State) -> Tensor:
        """The ranks in hand; those laid, in order and plus 13 if the other's; and the count."""
        _observe(_rows(state), self.cards, seen := np.full((len(state), 3 * self.cards), NONE))
        return torch.from_numpy(seen).to(state.device)

    def cells(self, state: State) -> Tensor:
        """The hand; each card laid, the latest first, +1 if the mover's; and the count, one-hot."""

        def upto(stop: int) -> Tensor:
            return torch.arange(stop, device=state.device)

        turn = state[:, TURN, None]
        hand = state.gather(1, turn) >> upto(DECK) & 1
        laid = (state[:, PLAYED, None] >> CARD_BITS * upto(2 * self.cards - 1)) % 2**CARD_BITS - 1
        signs = torch.where(laid % 4 == turn, 1, -1)
        ranks = (laid[..., None] // 4 == upto(NUM_RANKS)) * signs[..., None]
        return torch.cat([hand, ranks.flatten(1), state[:, TOTAL, None] == upto(LIMIT)], 1).float()

    def masked(self, state: State) -> State:
        """Gives the other player the highest cards left, which fit any go that they have said."""
        _mask(rows := _rows(state).copy(), self.cards)
        return torch.from_numpy(rows)

    def parse(self, text: str) -> State:
        """Reads an observation. The places at its end may be left out."""
        numbers = typed.numbers if (typed := read_observation(text)) else []
        held = sorted(it for it in numbers[: self.cards] if it != NONE)
        laid = [it for it in numbers[self.cards : 3 * self.cards - 1] if it != NONE]
        own = held + [it for it in laid if it < NUM_RANKS]
        others = [it - NUM_RANKS for it in laid if it >= NUM_RANKS]
        if len(own) == self.cards and {*own, *others} <= {*range(NUM_RANKS)}:
            deck = (
                it for it in range(NUM_RANKS)[::-1] for _ in range(4 - (own + others).count(it))
            )
            hands = [own, [*others, *deck][: self.cards]]
            state = self.initial(1, "cpu")
            for hand in hands[::-1] if laid and laid[0] >= NUM_RANKS else hands:
                state = self.step(state, torch.tensor([hand_of(hand)]))
            for card in laid:
                state = self.step(state, torch.tensor([card % NUM_RANKS]))
            seen = [it for it in self.observe(state)[0].tolist() if it != NONE]
            count = numbers[3 * self.cards - 1 :] or seen[-1:]
            if seen == held + laid + count and max(map((own + others).count, own + others)) <= 4:
                return state
        example = ",".join(map(str, [*range(3, 3 + self.cards), NUM_RANKS + 9]))
        raise UserError(
            f"{text!r:.80} is not a position with a move to make; give the mover's observation, as"
            f" in position=[{example}], where an ace is 0 and 22 is the other's ten"
        )

    def render(self, state: State) -> str:
        *ranks, total = self.observe(state)[0].tolist()
        held = " ".join(RANKS[it] for it in ranks[: self.cards] if it != NONE)
        laid = ", ".join(
            f"{'own' if it < NUM_RANKS else 'their'} {RANKS[it % NUM_RANKS]}"
            for it in ranks[self.cards :]
            if it != NONE
        )
        net = int(state[0, NET] * self.player(state))
        return f"holding {held}" + (f" after {laid}; count {total}, points {net:+}" if laid else "")

    def render_line(self, state: State) -> str:
        return f'"{self.render(state)}"'

    def move_name(self, state: State, move: int) -> str:
        return RANKS[move]


def _rows(state: Tensor) -> Rows:
    return state.cpu().contiguous().numpy()


@cache
def _deals(cards: int) -> tuple[Tensor, Tensor]:
    """The hands, sorted, and their chances: from a full deck, and then after each of them."""
    order = (hands := HANDS[ENDS[cards - 1] : ENDS[cards]]).argsort()
    ways, rates = np.empty((1 + len(hands), len(hands))), np.ones(len(hands), np.float32)
    for row, dealt in zip(ways, [0, *hands[order]], strict=True):
        row /= count_ways(cards, rates, dealt, row)
    return torch.from_numpy(hands[order]), torch.from_numpy(ways.take(order, axis=1))


@kernel
def set_up(game: engine.State, seat: int, own: int, others: int, pile: int, total: int) -> None:
    """Puts the engine in the middle of the play, with `seat` to move and no points yet."""
    game.phase, game.turn, game.pile, game.total = engine.PEGGING, seat, pile, total
    game.hand[seat], game.hand[1 - seat] = own, others
    game.score[0] = game.score[1] = game.event_count = 0


@kernel
def laid_so_far(played: int) -> int:
    count = 0
    while played >> CARD_BITS * count:
        count += 1
    return count


@kernel
def _legal_moves(rows: Rows, legal: NDArray[np.bool_]) -> None:
    for at in range(len(rows)):
        if rows[at, DEALER] or rows[at, PLAYED]:
            cards = playable(rows[at, rows[at, TURN]], rows[at, TOTAL])
            for rank in range(NUM_RANKS):
                legal[at, rank] = of_rank(cards, rank) != 0


@kernel
def _step(rows: Rows, moves: Rows, game: engine.State) -> None:
    for at in range(len(rows)):
        row, move = rows[at], moves[at]
        seat = row[TURN]
        if not (row[DEALER] or row[PLAYED]):
            row[DEALER if row[PONE] else PONE] = move
        elif of_rank(playable(row[seat], row[TOTAL]), move):
            set_up(game, seat, row[seat], row[1 - seat], row[PILE], row[TOTAL])
            engine.lay_card(game, card_of_rank(move) + size(of_rank(row[seat], move)) - 1)
            row[PONE], row[DEALER], row[TURN] = game.hand[PONE], game.hand[DEALER], game.turn
            row[PLAYED] = pack(row[PLAYED], card_of_rank(move) + seat)
            row[PILE] = pack(row[PILE], card_of_rank(move) + seat) if game.total else 0
            row[TOTAL], row[NET] = game.total, row[NET] + game.score[PONE] - game.score[DEALER]


@kernel
def _observe(rows: Rows, cards: int, seen: Rows) -> None:
    for at in range(len(rows)):
        seat, played = rows[at, TURN], rows[at, PLAYED]
        for place in range(size(rows[at, seat])):
            seen[at, place] = rank_of(nth(rows[at, seat], place))
        count = laid_so_far(played)
        for place in range(min(count, 2 * cards - 1)):
            card = card_from_end(played, count - 1 - place)
            seen[at, cards + place] = rank_of(card) + NUM_RANKS * (suit_of(card) != seat)
        seen[at, -1] = rows[at, TOTAL]


@kernel
def _mask(rows: Rows, cards: int) -> None:
    for at in range(len(rows)):
        seat, played = rows[at, TURN], rows[at, PLAYED]
        seen, missing, hand, rank = rows[at, seat], cards, 0, NUM_RANKS - 1
        for later in range(laid_so_far(played)):
            card = card_from_end(played, later)
            seen, missing = with_rank(seen, rank_of(card)), missing - (suit_of(card) != seat)
        for _ in range(missing):
            while size(of_rank(seen, rank)) == 4:
                rank -= 1
            seen, hand = with_rank(seen, rank), with_rank(hand, rank)
        rows[at, 1 - seat] = hand
