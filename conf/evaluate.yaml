defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder, a built-in name, or your own, as in bot.py:leftmost. null: the newest run.
move_seconds: null  # The time limit per move for an agent of your own. null: 30.
opponent: null  # null: random, or in cribbage greedy.
games: null  # The match's length. null: 10,000 games, or 200 if the game is too large to solve.
seed: 0

# Any game but cribbage. The keys of a search or of solved positions need a board game.
best_move: null  # true: an agent that samples its moves plays only its top-rated ones.
simulations: null  # Per move, for an agent that searches. 0: no search.
depth: null  # How many moves agent=minimax looks ahead.
positions: null  # Audit on this file of solved positions.
whole: null  # false: audit only the positions that the agent reaches. null: false if it is slow.
opening_moves: null  # Random moves that start each game. null: 0, or 4 in a large game.

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-evaluate
  help:
    header: "Audit an agent and play a match: agent=RUN opponent=RUN|NAME"
