"""Seeded operands that reach every path of a math function."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from launch import Array

Pair = tuple[float, float]
Maker = Callable[["Operands"], Pair]


class Operands:
    def __init__(self, dtype: type, rng: random.Random) -> None:
        self.dtype = dtype
        self.rng = rng
        self.info: Any = np.finfo(dtype)
        self.digits = int(self.info.nmant) + 1

    def sample(self, points: int, hard_case: Maker | None) -> Array:
        """Pairs in random order, so that a warp mixes common and rare paths."""
        rng = np.random.default_rng(self.rng.getrandbits(64))
        shape = (points, 2)
        with np.errstate(all="ignore"):
            kinds = [
                rng.uniform(-1.1, 1.1, shape),
                rng.uniform(-30, 30, shape),
                rng.uniform(-1100, 1100, shape),
                rng.integers(-40, 41, shape) / 2,
                rng.normal(size=shape) * np.exp2(rng.uniform(-60, 60, shape)),
                1 + rng.normal(size=shape) * np.exp2(rng.uniform(-self.digits, 0, shape)),
                np.frombuffer(rng.bytes(points * self.info.bits // 4), self.dtype).reshape(shape),
                rng.choice(self.special_values(), shape),
            ]
            every = np.stack([kind.astype(self.dtype) for kind in kinds])
            pairs: Array = every[rng.integers(0, len(kinds), points), np.arange(points)]
            if hard_case:
                for i in rng.choice(points, min(points // 2, 10000), replace=False):
                    pairs[i] = hard_case(self)
        return pairs

    def special_values(self) -> list[float]:
        tiny, eps = float(self.info.tiny), float(self.info.eps)
        values = [0, tiny * eps, 3 * tiny * eps, tiny * (1 - eps), tiny, 0.5, 1 - eps / 2, 1, 2, 3]
        values += [1 / tiny, float(self.info.max), math.inf, math.nan]
        return [sign * float(value) for value in values for sign in (1, -1)]

    def scaled(self, whole: int, step: int = 1) -> float:
        """`whole` times a power of 2 ** step: near 1 half the time, else anywhere."""
        reach = self.rng.choice([4, int(self.info.maxexp) - 3]) // step
        exponent = step * (self.rng.randint(-reach, reach) - whole.bit_length() // step)
        return math.ldexp(whole, exponent)

    def odd_significand(self) -> int:
        """A third lie next to each end of the binade."""
        top, near = 1 << self.digits, 2 * self.rng.randrange(16) + 1
        return self.rng.choice([top - near, top // 2 + near, self.rng.randrange(top // 2, top) | 1])

    def dividend_near_midpoint(self, divisor: int) -> int:
        """A dividend whose quotient is as near as can be to the midpoint of two floats."""
        top, miss = 1 << self.digits, self.rng.choice([-3, -1, 1, 3])
        midpoint = -miss * pow(divisor, -1, top) % top + top
        return (midpoint * divisor + miss) // top

    def hard_quotient(self) -> Pair:
        divisor = self.odd_significand()
        return self.scaled(self.dividend_near_midpoint(divisor)), self.scaled(divisor)

    def hard_dividend(self) -> Pair:
        """For a divisor of 0.3."""
        odd = float(self.dtype(0.3)).as_integer_ratio()[0]
        return self.scaled(self.dividend_near_midpoint(odd)), 0

    def hard_divisor(self) -> Pair:
        return self.scaled(self.odd_significand()), 0

    def hard_radicand(self) -> Pair:
        """The square of a midpoint, but for a few units in its last place."""
        top, miss = 1 << self.digits, 8 * self.rng.randint(-16, 16) + 1
        root = 1
        for bit in range(3, self.digits + 1):
            root += ((root * root - miss) >> bit & 1) << (bit - 1)
        midpoint = self.rng.choice([root, -root]) % top + top
        return self.scaled(midpoint * midpoint - miss, step=2), 0

    def hard_angle(self) -> Pair:
        return self.rng.getrandbits(self.rng.randint(1, 40)) * (math.pi / 2), 0
