defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder, a built-in name, or your own, as in bot.py:leftmost. null: the newest run.
move_seconds: null  # The longest that an agent from outside may take over a move. null: 30.
seat: x  # The agent's seat: x, who moves first, or o.
target: null  # win or draw. null: the game's value for that seat.
max_positions: 100000000  # Give up after asking the agent about this many positions.
max_seconds: 900  # Give up after this long, not counting the time to solve the game.
best_move: null  # true: hold it to its best moves. null: follow every move that it may make.
simulations: null  # Per move, for an agent that searches. 0: no search.
depth: null  # How many moves agent=minimax looks ahead.

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-prove
  help:
    header: "Prove that an agent gets the game's value, or find a game where it does not: agent=RUN seat=x|o"
