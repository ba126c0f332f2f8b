"""Numba routines that stand in for autograd where they would give the same update, much faster.

The kernels are in files of their own, which import no model and no learner. Editing those then
leaves the kernels' cache valid.
"""
