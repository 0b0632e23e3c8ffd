"""From source to a binary, which needs no device."""

import ctypes
import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, Unpack

from ._errors import CompileError, CompileWarning, InputError
from ._library import Handle, function, text

# Text, bytes such as SPIR-V, or a file.
Source = str | bytes | os.PathLike[str]


class Options(TypedDict, total=False):
    """The options of `coral compile`."""

    name: str
    """What diagnostics call the source. Its extension gives the language."""
    language: Literal["wgsl", "glsl", "spirv", "llvm", "mlir", "ptx"]
    entry: str
    overrides: Mapping[str, bool | int | float | str]
    defines: Mapping[str, int | float | str]
    include: Sequence[str | os.PathLike[str]]
    strict: bool
    fma: Literal["auto", "fused", "separate"]
    f64: Literal["native", "df64", "auto"]
    f32: Literal["fast", "precise"]
    bounds: Literal["check", "none"]
    opt: Literal[0, 1, 2, 3]
    emit: Literal["binary", "asm", "llvm", "mlir", "ptx"]
    cache: bool
    flags: Sequence[str]
    """Any others, as on the command line."""


@dataclass(frozen=True)
class Binding:
    """A resource that a shader declares."""

    group: int
    binding: int
    name: str
    space: Literal["storage", "uniform", "push_constant"]
    writable: bool
    used: bool
    least_bytes: int
    element_type: str
    """Such as "f64", or empty if the scalars in it differ."""


@dataclass(frozen=True)
class KernelInfo:
    """An entry point, as `coral compile --reflect` describes it."""

    name: str
    workgroup_size: tuple[int, int, int] | None
    """None if the launch chooses it."""
    registers: int
    shared_bytes: int
    spill_bytes: int
    bindings: tuple[Binding, ...]
    """By group and binding."""
    parameter_bytes: tuple[int, ...]
    """The size of each parameter of a kernel that has no bindings."""


def _read_kernel(kernel: dict[str, Any]) -> KernelInfo:
    x, y, z = kernel["workgroup_size"]
    bindings = [
        Binding(**{key: binding[key] for key in Binding.__dataclass_fields__})
        for binding in kernel["bindings"]
    ]
    return KernelInfo(
        name=kernel["name"],
        workgroup_size=(x, y, z) if x else None,
        registers=kernel["registers"],
        shared_bytes=kernel["shared_bytes"],
        spill_bytes=kernel["spill_bytes"],
        bindings=tuple(sorted(bindings, key=lambda b: (b.group, b.binding))),
        parameter_bytes=() if bindings else tuple(p["bytes"] for p in kernel["params"]),
    )


@dataclass(frozen=True)
class Binary:
    """What the compiler gives."""

    data: bytes = field(repr=False)
    """A file that `coral run` takes, or the text of `emit`."""
    kernels: tuple[KernelInfo, ...]
    was_cached: bool = False

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Describes a binary that was compiled earlier, or any cubin."""
        return cls._read(Handle("Compilation", "CompilationFromBinary", data, len(data)))

    @classmethod
    def _read(cls, compilation: Handle) -> Self:
        def ask(what: str) -> Any:
            return function(f"Compilation{what}")(compilation)

        kernels = json.loads(text(ask("Reflection")))["kernels"]
        data = ctypes.string_at(ask("Data"), ask("Size"))
        return cls(data, tuple(map(_read_kernel, kernels)), bool(ask("WasCached")))


def _spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _words(options: Options) -> Iterator[str]:
    given: Mapping[str, Any] = options
    for key, value in given.items():
        match key:
            case "name":
                pass
            case "language" | "entry" | "fma" | "f64" | "f32" | "bounds" | "emit":
                yield f"--{key}={value}"
            case "overrides":
                yield from (f"--override={name}={_spell(v)}" for name, v in value.items())
            case "defines":
                yield from (f"-D{name}={_spell(v)}" for name, v in value.items())
            case "include" | "flags" if isinstance(value, str):
                raise TypeError(f"'{key}' takes a list of strings, not one string")
            case "include":
                yield from (f"-I{os.fspath(folder)}" for folder in value)
            case "flags":
                yield from value
            case "opt":
                yield f"-O{value}"
            case "strict":
                yield from ["--strict"] if value else []
            case "cache":
                yield from [] if value else ["--no-cache"]
            case _:
                known = ", ".join(Options.__annotations__)
                raise TypeError(f"there is no option '{key}'; the options are {known}")


def compile_source(source: Source, target: str, options: Options) -> Binary:
    """Its warnings point at the caller's caller."""
    name = "<source>"
    if isinstance(source, os.PathLike):
        name, source = os.fspath(source), Path(source).read_bytes()
    data = source.encode() if isinstance(source, str) else source
    words = [os.fsencode(word) for word in _words(options)]
    try:
        compilation = Handle(
            "Compilation",
            "Compile",
            target.encode(),
            os.fsencode(options.get("name", name)),
            data,
            len(data),
            (ctypes.c_char_p * (len(words) + 1))(*words),
        )
    except InputError as error:
        raise CompileError(str(error)) from None
    if remarks := text(function("CompilationWarnings")(compilation)):
        warnings.warn(remarks.rstrip(), CompileWarning, stacklevel=3)
    return Binary._read(compilation)


def compile(source: Source, target: str, **options: Unpack[Options]) -> Binary:
    """Compiles for a target such as "sm_90" or "cpu", or finds the result in the cache.

    A `str` is the source itself; pass a file as a `pathlib.Path`.
    """
    return compile_source(source, target, options)


def version() -> str:
    """Of the library in use, such as "0.1.0"."""
    return text(function("CompilerVersion")())
