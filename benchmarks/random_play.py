"""Times batches of random games against Pgx, which runs on JAX."""

import os
from collections.abc import Callable, Iterator
from functools import partial

import torch

from benchmarks.measure import Comparison, rate
from smallwits.core.game import Rules
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.solvers.graph import state_graph

BATCH = 4096


def play(rules: Rules, games: int) -> None:
    for _ in range(games // BATCH):
        state = rules.initial(BATCH, "cpu")
        for _ in range(rules.max_length):
            legal = rules.legal_moves(state)
            draw, move = ((1 + torch.rand(legal.shape)) * legal).max(1)
            going_on = (draw > 0).view(-1, *[1] * (state.dim() - 1))
            state = torch.where(going_on, rules.step(state, move), state)
        rules.outcome(state)


def pgx_player(name: str, moves: int) -> Callable[[int], None]:
    import jax  # Imported after the process is pinned to one core, so that JAX's threads are too.
    import pgx

    game = pgx.make(name)

    @jax.jit
    def batch(key: jax.Array) -> jax.Array:
        def move(state: pgx.State, key: jax.Array) -> tuple[pgx.State, jax.Array]:
            legal = state.legal_action_mask
            action = ((1 + jax.random.uniform(key, legal.shape)) * legal).argmax(1)
            state = jax.vmap(game.step)(state, action)
            return state, state.rewards

        start = jax.vmap(game.init)(jax.random.split(key, BATCH))
        return jax.lax.scan(move, start, jax.random.split(key, moves))[1].sum(0)

    def play_pgx(games: int) -> None:
        for seed in range(games // BATCH):
            batch(jax.random.key(seed)).block_until_ready()

    return play_pgx


def comparisons() -> Iterator[Comparison]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        tictactoe, games = TicTacToe(), 50 * BATCH
        theirs = rate(pgx_player("tic_tac_toe", 9), games)
        for how, rules in (("the rules", tictactoe), ("the state graph", state_graph(tictactoe))):
            ours = rate(partial(play, rules), games)
            yield Comparison(f"Random tic-tac-toe, by {how}", ours, "Pgx", theirs, "games/s")
        theirs = rate(pgx_player("connect_four", 42), 10 * BATCH)
        ours = rate(partial(play, ConnectFour()), 10 * BATCH)
        yield Comparison("Random Connect Four", ours, "Pgx", theirs, "games/s")
    finally:
        os.sched_setaffinity(0, cores)
