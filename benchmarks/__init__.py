"""Benchmarks of speed and memory.

Each is a ratio to a peer that is timed in the same run: see docs/benchmarks.md.
"""
