"""Functions that generated code calls. A program gets those that it names."""

from .types import BOOL, F16, F32, F64, I32, I64, SCALARS, U32, U64, Scalar, Vector, shaped

HALF2 = Vector(F16, 2)

# A NaN's sign and payload differ between devices, so `tame` guards every way to its bits.
TAME = {
    f"tame_{name}": f"(x: {type_}) -> {type_} {{ return select(x, {type_}(7), x != x); }}"
    for name, type_ in (("f16", F16), ("f32", F32), ("f64", F64), ("half2", HALF2))
}

# `note` makes a value part of the result.
NOTE = {
    f"note_{type_}": f"(x: {type_}) {{ {body} }}"
    for type_, body in (
        (F64, "note_u64(bitcast<u64>(tame_f64(x)));"),
        (F32, "note_u32(bitcast<u32>(tame_f32(x)));"),
        (F16, "note_u32(bitcast<u32>(vec2(tame_f16(x), 0h)));"),
        (I64, "note_u64(u64(x));"),
        (U64, "note_u32(u32(x)); note_u32(u32(x >> 32u));"),
        (I32, "note_u32(u32(x));"),
        (BOOL, "note_u32(u32(x));"),
        (U32, "hash = hash * 16777619u + x;"),
    )
}

# What a lane reads from one that takes no part is undefined. So each shuffle is given with the lane
# that it reads, and happens only if all of those take part.
SHUFFLES = {
    "index": (
        "subgroupShuffle(x, other)",
        "select(lane, lane * k % 32u, takes_part(lane * k % 32u))",
    ),
    "xor": ("subgroupShuffleXor(x, k)", "lane ^ k"),
    "up": ("subgroupShuffleUp(x, k)", "lane - k"),
    "down": ("subgroupShuffleDown(x, k)", "lane + k"),
    "broadcast": ("subgroupBroadcast(x, 5u)", "5u"),
    "quad": ("quadBroadcast(x, 2u)", "(lane & 28u) + 2u"),
    "swap_x": ("quadSwapX(x)", "lane ^ 1u"),
    "swap_y": ("quadSwapY(x)", "lane ^ 2u"),
    "swap_diagonal": ("quadSwapDiagonal(x)", "lane ^ 3u"),
}


def shuffle_name(name: str, type_: Scalar | Vector) -> str:
    return f"shuffle_{name}_{type_}".replace("<", "_").replace(">", "")


SAFE_SHUFFLES = {
    shuffle_name(name, type_): f"(x: {type_}, k: u32) -> {type_} {{ let other = {source}; "
    f"if subgroupAll(takes_part(other) | (other >= 32u)) "
    f"{{ return select(x, {call}, other < 32u); }} return x; }}"
    for name, (call, source) in SHUFFLES.items()
    for type_ in (shaped(scalar, count) for scalar in SCALARS for count in (1, 2))
}
TAKES_PART = {
    "takes_part": "(other: u32) -> bool { return ((subgroupBallot(true).x >> other) & 1u) != 0u; }"
}

# Each comes before those that it calls.
FUNCTIONS = NOTE | TAME | SAFE_SHUFFLES | TAKES_PART


def with_support(text: str) -> str:
    for name, rest in FUNCTIONS.items():
        if f"{name}(" in text:
            text += f"\nfn {name}{rest}"
    return text
