"""The interfaces that the other packages implement or call.

This file imports nothing, so that `core.errors` can be imported without loading PyTorch.
"""
