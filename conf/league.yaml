defaults:
  - common
  - parts
  - _self_

agents: null  # A folder of bots, a run with snapshots, or a list such as [RUN,minimax,bot.py:move].
entry: null  # The function to call in each Python file, as in entry=move.
adapter: null  # In place of entry: cs50.py:wrap, where wrap(module) gives a function of one position.
games: null  # Per pairing that must be played. null: 2,000 for each agent, or fewer if it is slow.
move_seconds: 10  # A move that takes longer is a fault.
seed: 0

# Board games
opening_moves: null  # The most random moves that start a game. null: 2, or 4 in a large game.

hydra:
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}-league
  help:
    header: "Audit many agents and rate them: agents=FOLDER entry=move"
