"""Shared utilities: Numba compilation, random seeds, threads, memory checks and progress bars."""
