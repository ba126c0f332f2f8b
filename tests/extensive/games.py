"""Games as a user would write them."""

import smallwits

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Noughts(smallwits.PlainGame):
    num_moves = 9

    def initial(self):
        return (0,) * 9

    def player(self, state):
        return -1 if sum(state) else 1

    def legal_moves(self, state):
        return [] if self.outcome(state) else [cell for cell in range(9) if not state[cell]]

    def step(self, state, move):
        assert not state[move]
        return (*state[:move], self.player(state), *state[move + 1 :])

    def outcome(self, state):
        return next((state[a] for a, b, c in LINES if state[a] == state[b] == state[c] != 0), 0)


class PlainPig(smallwits.PlainGame):
    """Its turns start with chance, so chance can follow chance for ever."""

    num_moves = 2

    def __init__(self, target=10):
        self.target = target

    def initial(self):
        return 0, 0, 0, 1, 1

    def player(self, state):
        return 0 if state[4] else state[3]

    def chance(self, state):
        return dict.fromkeys(range(1, 7), 1 / 6)

    def legal_moves(self, state):
        return [] if state[0] + state[2] >= self.target else [0, 1]

    def step(self, state, move):
        own, other, total, mover, rolling = state
        if rolling:
            return (other, own, 0, -mover, 1) if move == 1 else (own, other, total + move, mover, 0)
        return (other, own + total, 0, -mover, 1) if move else (own, other, total, mover, 1)

    def outcome(self, state):
        return state[3]


class Guess(smallwits.PlainGame):
    """O is dealt a card, and X guesses it. Then O, who knows the result, has one move to make."""

    num_moves = 2

    def initial(self):
        return -1, -1, 0

    def player(self, state):
        return 0 if state[0] < 0 else 1 if state[1] < 0 else -1

    def chance(self, state):
        return {0: 0.5, 1: 0.5}

    def legal_moves(self, state):
        return [0, 1] if state[1] < 0 else [] if state[2] else [0]

    def step(self, state, move):
        card, guess, _ = state
        return (move, -1, 0) if card < 0 else (card, move, 0) if guess < 0 else (card, guess, 1)

    def outcome(self, state):
        return 1 if state[0] == state[1] else -1

    def observe(self, state):
        return (-1, -1) if state[1] < 0 else state[:2]


class Stall(smallwits.PlainGame):
    """A player may pass for ever, or take the last stone."""

    num_moves = 2

    def initial(self):
        return 1, 1

    def player(self, state):
        return state[1]

    def legal_moves(self, state):
        return [0, 1] if state[0] else []

    def step(self, state, move):
        return state[0] - move, -state[1]

    def outcome(self, state):
        return -state[1]


def changed(game, **members):
    return type("Changed", (game,), members)()
