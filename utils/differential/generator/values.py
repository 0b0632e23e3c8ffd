"""Numbers that tend to find faults, as literals and as buffer contents."""

import math
import struct
from random import Random

from .types import BOOL, FLOATS, SIGNED, Scalar, Type, Vector, leaves, size_of

SPECIAL_FLOATS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 2.5, math.inf, -math.inf, math.nan)


def from_bits(scalar: Scalar, bits: int) -> float:
    data = (bits % 2**scalar.bits).to_bytes(scalar.size, "little")
    value: float = struct.unpack(scalar.code, data)[0]
    return value


def number(rng: Random, scalar: Scalar) -> float:
    roll = rng.random()
    if roll < 0.15:
        # Around a power of two: limits, masks, subnormals, the edges of binades.
        bits = rng.choice((1, -1)) * 2 ** rng.randrange(scalar.bits) + rng.randint(-1, 1)
        return from_bits(scalar, bits)
    if roll < (0.2 if scalar in FLOATS else 0.5):
        return from_bits(scalar, rng.getrandbits(scalar.bits))
    if scalar not in FLOATS:
        return from_bits(scalar, rng.randint(-8 if scalar in SIGNED else 0, 40))
    value = rng.choice(SPECIAL_FLOATS) if roll < 0.32 else rng.gauss(0, rng.choice((1, 1, 50)))
    return float(struct.unpack(scalar.code, struct.pack(scalar.code, value))[0])


def literal(rng: Random, type_: Scalar | Vector, nonzero: bool = False) -> str:
    if isinstance(type_, Vector):
        count = rng.choice((1, type_.count))
        return f"{type_}({', '.join(literal(rng, type_.element, nonzero) for _ in range(count))})"
    if type_ is BOOL:
        return rng.choice(("true", "false"))
    value = number(rng, type_)
    if not math.isfinite(value) or (nonzero and value == 0):
        value = 3
    if type_ not in FLOATS and value == -(2 ** (type_.bits - 1)):
        return f"({value + 1}{type_.suffix} - 1)"
    text = f"{value!r}{type_.suffix}"
    return f"({text})" if text.startswith("-") else text


def contents_of(rng: Random, type_: Type, count: int = 1) -> bytes:
    """`count` values of the type, as a buffer holds them."""
    stride, scalars = size_of(type_), list(leaves(type_))
    data = bytearray(stride * count)
    for start in range(0, len(data), stride):
        for _, scalar, offset in scalars:
            struct.pack_into(scalar.code, data, start + offset, number(rng, scalar))
    return bytes(data)
