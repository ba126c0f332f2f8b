# Every position, if that is affordable; else a sample of solved ones; else a match.
_target_: smallwits.evaluation.Auditor
