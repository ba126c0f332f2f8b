"""Random numbers for compiled code: a pure function of a key and an index (SplitMix64).

With no state to share, a result depends on neither the threads nor the order of the work.
"""

from numba import njit
from numpy import uint64 as u64


@njit
def split(key: u64, index: int) -> u64:
    """Hashes `key` and `index` to 64 random bits, which can also serve as a new key."""
    bits = u64(key) + (u64(index) + u64(1)) * u64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> u64(27))) * u64(0x94D049BB133111EB)
    return bits ^ (bits >> u64(31))


@njit
def below(key: u64, index: int, limit: int) -> int:
    """A random integer in [0, limit), determined by `key` and `index`."""
    return int((split(key, index) >> u64(11)) * 2.0**-53 * limit)
