# What one choice means for the rest of a run. This is the only way that one group changes another.
#
# A row applies when the run has all the choices before its colon, where a,b means either.
# It sets what you could have typed: an option for a group, or the value of a key.
# A later row overrules an earlier one. An experiment, and then what you type, overrule them all.

default:
  model: value_net
  learner: td
  encoding: onehot
  optimizer: amsgrad
  scheduler: constant
  evaluator: audit
  data: none
  player: none

# The learner for a model, and the model for a learner

game=hidden: {learner: cfr, model: table}
model=knn,linear,line_net,mlp_1000,regressor,peg_net: {learner: supervised}
model=matchbox: {learner: beads}
model=policy_value_net: {learner: alphazero}
model=table: {learner: q_learning}
model=table game=hidden: {learner: cfr}
learner=q_learning,sarsa,cfr: {model: table}
learner=dqn,ppo,reinforce,mirror_descent: {model: mlp, optimizer: adam}
learner=refutation,correction: {model: ntuple}

# Learners

learner=beads,online_td,monte_carlo: {games: 1000000}
learner=q_learning: {games: 200000, audit_every: 5000}
learner=sarsa: {games: 500000}
learner=dqn: {games: 80000, audit_every: 2500}
learner=ppo: {games: 150000, audit_every: 5000}
learner=reinforce: {games: 400000}
learner=mirror_descent: {games: 1000000, audit_every: 100000, scheduler: linear}
learner=cfr: {epochs: 1000, audit_every: 100}
learner=correction: {epochs: 40, audit_every: 1}
learner=supervised: {encoding: lines, data: move_labels, player: classifier}
learner=alphazero: {player: search, optimizer: adam, games: 12000, audit_every: 2000}
learner=dqn,ppo,reinforce,mirror_descent,supervised,alphazero optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 3e-3}

# Games

game=tictactoe learner=online_td,monte_carlo: {games: 100000, learner.parallel_games: 1}
game=tictactoe learner=online_td:  # With one game at a time, updates can go where the latest errors are.
  learner.td_lambda: 0.9
  learner.exploration: 0.7
  learner.update_per_error: 60
  learner.error_tolerance: 0.05
game=tictactoe learner=alphazero:
  games: 6000
  audit_every: 6000
  learner.simulations: 16
  learner.opening_moves: 5
  learner.td_lambda: 0
  learner.parallel_games: 500
  learner.replay_ratio: 20
  learner.batch_size: 256
  player.simulations: 128  # Too few for the search alone to be unbeatable.

game=hexapawn learner=td,online_td,monte_carlo,beads: {games: 20000, audit_every: 500}
game=hexapawn learner=td: {learner.parallel_games: 500}

game=openspiel: {encoding: signed}  # Its observations may hold counts.
game=mnk,hex,dots_and_boxes,openspiel learner=td:
  games: 200000
  learner.discount: 0.9
  learner.updates_per_round: 60
  learner.batch_size: 256
game=mnk,hex,dots_and_boxes,openspiel learner=td optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 3e-3}
game=mnk,hex,dots_and_boxes,openspiel learner=online_td,monte_carlo: {games: 200000}
game=mnk,hex,dots_and_boxes,openspiel learner=online_td,monte_carlo optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 3e-4}
game=dots_and_boxes learner=monte_carlo:
  learner.exploration: 0.2  # With more random moves, a game's result says little about one move.
game=mnk,hex,dots_and_boxes,openspiel learner=alphazero:
  games: 6000
  learner.opening_moves: 6
  learner.parallel_games: 500
  player.simulations: 64

game=connect4: {encoding: columns, evaluator: positions}
game=connect4 learner=td: {learner.parallel_games: 500, learner.replay_size: 10000}
game=connect4 learner=online_td,monte_carlo: {learner.update_per_error: null}
game=connect4 learner=td,online_td,monte_carlo:
  games: 40000
  audit_every: 5000
  learner.exploration: 0.15
  learner.discount: 0.99
  learner.batch_size: 128
game=connect4 learner=td,online_td,monte_carlo optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 1e-3}
game=connect4 learner=alphazero optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 2e-3}

game=chance,hidden:
  encoding: signed
  learner.discount: 1  # Where luck or stakes count, a discount would change the best play.
  learner.opening_moves: 0
model=value_net game=chance: {model.hidden: [64, 32], model.activation: relu}
game=chance,hidden learner=q_learning,sarsa:
  games: 100000
  audit_every: 50000
  learner.parallel_games: 5000
  learner.decay_games: 50000
  learner.step_size: 0.05
game=chance,hidden learner=td,dqn,ppo,reinforce: {scheduler: linear}
model=mlp game=chance,hidden: {model.hidden: [64, 64]}

game=chance learner=td:
  optimizer: adam
  games: 8000
  audit_every: 8000
  learner.parallel_games: 200
  learner.exploration: 0.2
  learner.td_lambda: 0.8  # At 0.95, Pig ends far more exploitable.
  learner.replay_size: 50000
  learner.updates_per_round: 300
  learner.batch_size: 256
game=chance learner=ppo,reinforce: {learner.entropy_weight: 0.01, learner.passes: 1}
game=chance learner=dqn:
  learner.replay_ratio: 1
  learner.decay_games: 5000
  learner.final_exploration: 0.2
game=chance learner=td,dqn,ppo,reinforce optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 5e-3}
game=pig learner=dqn,ppo,reinforce: {games: 12000, audit_every: 6000}

game=kuhn,leduc,liars_dice learner=dqn,ppo,reinforce: {encoding: onehot}
game=hidden learner=dqn: {games: 30000}
game=hidden learner=ppo,reinforce:
  optimizer: rmsprop
  games: 200000
  audit_every: 20000
  learner.parallel_games: 1000
  learner.entropy_weight: 0.2  # With much less, the policy ends up more exploitable.
  learner.value_loss_weight: 0.1
  learner.gae_lambda: 0.5
  learner.passes: 1
game=hidden learner=reinforce: {learner.entropy_weight: 0.15}
learner=dqn,ppo,reinforce,mirror_descent game=phantom_tictactoe,dark_hex,pegging:
  encoding.symmetry: false  # They declare none, and looking for one is slow.
game=phantom_tictactoe,dark_hex,pegging learner=cfr: {epochs: 100, audit_every: 20}
game=phantom_tictactoe,dark_hex,pegging learner=dqn,ppo,reinforce,q_learning,sarsa: {audit_every: 100000}

game=cribbage:
  model: regressor
  learner: supervised
  encoding: rank_counts
  data: pegging_deals
  player: pegging
  evaluator: greedy_match
  epochs: 15
  audit_every: 5
  learner.batch_size: 512
  learner.validation: 0.05
game=cribbage optimizer=adam,amsgrad,adamw,rmsprop: {optimizer.lr: 1e-3}

# Models

model=matchbox,table: {encoding: none, optimizer: none, scheduler: none}
model=knn: {optimizer: none, scheduler: none, epochs: 1}
model=conv,line_net: {encoding: planes}
model=mlp_1000 game=tictactoe: {epochs: 40}
model=policy_value_net game=tictactoe: {model.width: 64}
model=value_net game=mnk,hex,dots_and_boxes,connect4: {model.hidden: [64, 32], model.activation: relu}
model=value_net game=openspiel: {model.hidden: [128, 64], model.activation: relu}

model=peg_net: {encoding: card_features, data: searched_cards, player: peg_net}
model=peg_net game=cribbage:
  epochs: 12
  audit_every: 4
  learner.batch_size: 256
  learner.validation: 0.02
  evaluator.games: 50000
  evaluator.probe_games: 2000

model=ntuple: {learner: online_td, encoding: symbols, optimizer: adagrad}
model=ntuple learner=online_td,monte_carlo,refutation,correction:
  games: 100000
  learner.exploration: 0.3
  learner.discount: 0.99
  learner.td_lambda: 0.6
  learner.update_per_error: null
  learner.parallel_games: 1000
  learner.batch_size: 1
model=ntuple learner=td:  # Only single, unclipped updates are compiled, and others are far slower.
  learner.updates_per_round: 5000
  learner.batch_size: 1
  learner.loss: mse
  learner.max_grad_norm: null
# An update moves up to 800 weights at once, so in most games a higher rate saturates the tanh.
model=ntuple optimizer=adagrad: {optimizer.lr: 2e-3}
model=ntuple optimizer=adagrad game=hex,connect4: {optimizer.lr: 2e-2}
model=ntuple game=dots_and_boxes:  # The winner depends on more lines than a tuple of 6 can see.
  model.tuples: 20
  model.length: 10
model=ntuple game=connect4:
  encoding: threats
  games: 200000
  learner.exploration: 0.1
  learner.opening_moves: 10
