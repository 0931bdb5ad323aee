"""Pair potentials with coefficients of their own, for the keyword `pair_terms`.

Energies are in eV and lengths in Å. The element "*" stands for all. Of two terms of one kind for
the same pair of elements, the later counts.
"""

from dataclasses import dataclass


def _text(*words: object, shift: bool = False) -> str:
    """As the flag --pair-terms takes it."""
    return " ".join(map(str, words)) + (" shift" if shift else "")


@dataclass(frozen=True)
class LennardJones:
    """4·epsilon·((sigma/r)¹² - (sigma/r)⁶) up to the cutoff. With `shift`, it is 0 there."""

    first: str
    second: str
    epsilon: float
    sigma: float
    cutoff: float
    shift: bool = False

    def __str__(self) -> str:
        numbers = (self.epsilon, self.sigma, self.cutoff)
        return _text("lj/cut", self.first, self.second, *numbers, shift=self.shift)


@dataclass(frozen=True)
class Morse:
    """A well of that depth at that distance: depth·(e² - 2e), e = exp(alpha·(distance - r))."""

    first: str
    second: str
    depth: float
    alpha: float
    distance: float
    cutoff: float
    shift: bool = False

    def __str__(self) -> str:
        numbers = (self.depth, self.alpha, self.distance, self.cutoff)
        return _text("morse", self.first, self.second, *numbers, shift=self.shift)


@dataclass(frozen=True)
class Zbl:
    """The screened repulsion of two nuclei, which fades out between `inner` and `outer`.

    The two nuclear charges are the elements' own, unless they are given.
    """

    inner: float
    outer: float
    first: str = "*"
    second: str = "*"
    charges: tuple[float, float] | None = None

    def __str__(self) -> str:
        return _text("zbl", self.first, self.second, *(self.charges or ()), self.inner, self.outer)
