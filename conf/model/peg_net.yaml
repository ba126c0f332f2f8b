# Cribbage: values each card that could be laid, as the expert's search would.
defaults:
  - override /player@_global_.player: peg_net
  - override /data@_global_.data: searched_cards
  - override /encoding@_global_.encoding: card_features
  - override /learner@_global_.learner: supervised

_target_: smallwits.models.MLP
hidden: [128, 64]
activation: relu
init: he
