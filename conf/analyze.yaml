defaults:
  - common
  - parts
  - _self_

agent: null  # A run folder or a built-in name. null: the newest run.

# Board games
position: null  # null: the opening.

# Cribbage
hand: null  # Six cards to throw from, or four to score.
dealer: null  # true: it is your crib.
cut: null
crib: null  # true: score the four as a crib.

hydra:
  run:
    dir: .
  help:
    header: "Show what an agent thinks of each move: agent=RUN position=x.o/.x./..o"
