defaults:
  - common
  - _self_

port: 8000  # 0: any free one.
host: 127.0.0.1  # 0.0.0.0 lets everyone on your network in, with no password.
runs: outputs  # The folder whose runs can be played, and where new ones go.

hydra:
  run:
    dir: .
  help:
    header: "Play and train in the browser: port=8000"
