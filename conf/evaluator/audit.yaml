_target_: smallwits.evaluation.Auditor
