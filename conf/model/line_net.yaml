# A move classifier in which cells and winning lines exchange messages. It needs encoding=planes.
_target_: smallwits.models.LineNet
width: 32  # The numbers that each cell and each line holds.
rounds: 4  # Exchanges of messages, all with the same weights.
