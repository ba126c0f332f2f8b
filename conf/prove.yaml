defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder, a built-in name, or your own, as in bot.py:leftmost. null: the newest run.
move_seconds: null  # The time limit per move for an agent of your own. null: 30.
seat: x  # The agent's seat: x, who moves first, or o.
target: null  # win or draw. null: that seat's result under perfect play.
max_positions: 100000000  # Give up after asking the agent about this many positions.
max_seconds: 900  # Give up after this long, not counting the time to solve the game.
best_move: null  # true: check only the agent's top-rated moves. null: every move that it may make.
simulations: null  # Per move, for an agent that searches. 0: no search.
depth: null  # How many moves agent=minimax looks ahead.

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-prove
  help:
    header: "Prove that an agent gets the game's value, or find a game where it does not: agent=RUN seat=x|o"
