"""What the trainer needs for cribbage: encodings, data sets, trained agents and an evaluator."""
