_target_: smallwits.cribbage.Cribbage
