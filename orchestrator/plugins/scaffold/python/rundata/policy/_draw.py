"""Random numbers that do not depend on the order of events."""

_MASK = (1 << 64) - 1


def draw(seed: int, *keys: int) -> float:
    """Return a number, uniform in [0, 1), that depends only on the arguments.

    Keyed by job and task, a random choice is the same on the containers and in
    the simulator. Go's policy.Draw gives the same numbers.
    """
    mixed = _split_mix(seed)
    for key in keys:
        mixed = _split_mix(mixed ^ key)
    return (mixed >> 11) / (1 << 53)


def _split_mix(x: int) -> int:
    x = (x + 0x9E3779B97F4A7C15) & _MASK
    x = ((x ^ x >> 30) * 0xBF58476D1CE4E5B9) & _MASK
    x = ((x ^ x >> 27) * 0x94D049BB133111EB) & _MASK
    return x ^ x >> 31
