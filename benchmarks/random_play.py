"""Batched random games of tic-tac-toe, beside Pgx's under JAX."""

import os
from collections.abc import Callable, Iterator
from functools import partial

import torch

from benchmarks.measure import Comparison, rate
from smallwits.games import Rules, TicTacToe
from smallwits.games.graph import state_graph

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


def pgx_player() -> Callable[[int], None]:
    import jax  # Only now, so that its threads inherit the one core.
    import pgx

    game = pgx.make("tic_tac_toe")

    @jax.jit
    def batch(key: jax.Array) -> jax.Array:
        def move(state: pgx.State, key: jax.Array) -> tuple[pgx.State, jax.Array]:
            legal = state.legal_action_mask
            action = ((1 + jax.random.uniform(key, legal.shape)) * legal).argmax(1)
            state = jax.vmap(game.step)(state, action)
            return state, state.rewards

        start = jax.vmap(game.init)(jax.random.split(key, BATCH))
        return jax.lax.scan(move, start, jax.random.split(key, 9))[1].sum(0)

    def play_pgx(games: int) -> None:
        for seed in range(games // BATCH):
            batch(jax.random.key(seed)).block_until_ready()

    return play_pgx


def comparisons() -> Iterator[Comparison]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        theirs, game = rate(pgx_player(), 50 * BATCH), TicTacToe()
        for how, rules in (("the rules", game), ("the state graph", state_graph(game))):
            ours = rate(partial(play, rules), 50 * BATCH)
            yield Comparison(f"Random play, by {how}", ours, "Pgx", theirs, "games/s")
    finally:
        os.sched_setaffinity(0, cores)
