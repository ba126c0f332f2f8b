defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder or a built-in name. null: the newest run.
position: null  # null: the opening.

hydra:
  run:
    dir: .
  help:
    header: "Show what an agent thinks of each move: agent=RUN position=x.o/.x./..o"
