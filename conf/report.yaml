defaults:
  - common
  - _self_

runs: null  # A folder, or [several,folders].
metrics: null  # The table's columns, as in [audit/mistakes,first/unbeatable]. null: the usual ones.
curve: null  # The metric to plot over training. null: audit/mistakes, or the like for these runs.
against: games  # The curves' x axis: games, or seconds of wall time, which grow on a busy machine.
baseline: null  # The setting to compare with, as in baseline=learner=td. null: the first.
labels: null  # Your own names, as in "labels={sgd: SGD, audit/mistakes: Mistakes}".
formats: [png, svg, pdf]  # The file types of the plots.
out: null  # null: report/ inside the first folder.

hydra:
  run:
    dir: .
  help:
    header: "Turn a sweep into a table and plots: runs=FOLDER"
