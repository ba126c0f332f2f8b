defaults:
  - common
  - parts
  - _self_

port: 8000  # 0: any free one.
host: 127.0.0.1  # 0.0.0.0 lets everyone on your network in, with no password.
runs: outputs  # The folder whose runs can be played, and where new ones go.
agent: null  # One more opponent, such as bot.py:leftmost. Give game= too, unless it is tic-tac-toe.
move_seconds: null  # The longest that a program may take over a move. null: 30.

hydra:
  run:
    dir: .
  help:
    header: "Play and train in the browser: port=8000"
