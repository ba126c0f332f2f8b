# Audits every position if that is affordable, or else a sample of solved ones, or else plays a match.
_target_: smallwits.evaluation.Auditor
