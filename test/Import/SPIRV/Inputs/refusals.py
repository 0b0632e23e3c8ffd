"""Check the message that each faulty module gets. Usage: refusals.py WORK-FOLDER"""

import struct
import subprocess
import sys
from pathlib import Path

TEMPLATE = """
OpCapability Shader
{capabilities}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
{notes}
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
{declarations}
%main = OpFunction %void None %action
%entry = OpLabel
{body}
OpReturn
OpFunctionEnd
{functions}
"""


def assemble(capabilities="", notes="", declarations="", body="", functions=""):
    text = TEMPLATE.format(**locals()).replace(";", "\n")
    command = ["spirv-as", "--target-env", "spv1.3", "-o", "-", "-"]
    return subprocess.check_output(command, input=text.encode())


def patched(binary, word, value):
    return binary[: 4 * word] + struct.pack("<I", value) + binary[4 * word + 4 :]


def function(name, body):
    header = f"%{name} = OpFunction %void None %action; %in{name} = OpLabel;"
    return f"{header} {body}; OpReturn; OpFunctionEnd;"


def call(name, result):
    return f"%{result} = OpFunctionCall %void %{name};"


def nested(kind, depth, operands):
    """Declares %t0 to %tDEPTH, and a private variable %v of the last."""
    types = [f"%t{i + 1} = {kind} {operands.format(f'%t{i}')};" for i in range(depth)]
    variable = f"%p = OpTypePointer Private %t{depth}; %v = OpVariable %p Private"
    return assemble(
        declarations="%t0 = OpTypeFloat 32;" + "".join(types) + variable,
        body=f"%x = OpLoad %t{depth} %v",
    )


PLAIN = assemble()
TAGGED = assemble(notes="OpSource GLSL 450")
BLOCK = "%block = OpTypeStruct %uint; %pb = OpTypePointer StorageBuffer %block;"
BLOCK += "%pu = OpTypePointer StorageBuffer %uint; %zero = OpConstant %uint 0;"
BLOCK += "%buffer = OpVariable %pb StorageBuffer"
BLOCK_NOTES = "OpDecorate %block Block; OpMemberDecorate %block 0 Offset 0;"
STORE = "%at = OpAccessChain %pu %buffer %zero; OpStore %at %two"
DOUBLE_EXP = assemble(
    capabilities='OpCapability Float64; %std = OpExtInstImport "GLSL.std.450"',
    declarations="%double = OpTypeFloat 64; %one = OpConstant %double 1",
    body="%e = OpExtInst %double %std Exp %one",
)

# More blocks than the validator is shown.
LONG = "".join(f"OpBranch %b{i}; %b{i} = OpLabel;" for i in range(1001))
DIAMOND = "OpSelectionMerge %m None; OpBranchConditional %yes %t %m; %t = OpLabel;"
DIAMOND += "%x = OpIAdd %uint %two %two; OpBranch %m; %m = OpLabel;"
TRUTH = "%bool = OpTypeBool; %yes = OpConstantTrue %bool"

# A module, what standard error must hold, and options.
CASES = [
    (b"", "error: this is not a SPIR-V binary: the file is empty"),
    (TEMPLATE.encode(), "error: this is not a SPIR-V binary: it is assembly text; run spirv-as"),
    (b"DXBC" * 9, "error: this is not a SPIR-V binary: it does not start with 0x07230203"),
    (PLAIN + b"\n", "error: the file has 173 bytes, but SPIR-V is made of words of 4"),
    (PLAIN[:16], "error: the file ends inside SPIR-V's header"),
    (PLAIN[:24], "error: cannot read the instruction at byte 20: "),
    (patched(PLAIN, 1, 0x10700), "error: SPIR-V 1.7 is not supported; Coral takes 1.0 to 1.6"),
    (patched(PLAIN, 3, 1 << 30), "error: the module has ids up to 1073741824, but the limit is"),
    (patched(PLAIN, 3, 2), "error: the id 2 is not below the header's bound of 2"),
    (patched(PLAIN, 6, 6022), "error: cannot read the instruction at byte 20: Invalid capability"),
    (patched(TAGGED, TAGGED.index(struct.pack("<I", 450)) // 4 - 1, 11), ""),
    (DOUBLE_EXP, ""),
    (DOUBLE_EXP, "error: invalid SPIR-V: GLSL.std.450 Exp: expected Result Type", "--strict"),
    (assemble(body="%x = OpFAdd %uint %two %two"), "note: in the OpFAdd at byte 164"),
    (
        assemble("", 'OpName %m "m"', TRUTH, LONG + DIAMOND + "%y = OpPhi %uint %x %t %two %b1000"),
        "",
    ),
    (assemble("", "", TRUTH, LONG + DIAMOND + "%y = OpNot %uint %x"), "does not dominate this use"),
    (assemble(body=LONG + "%x = OpFAdd %uint %two %two"), "error: invalid SPIR-V: Expected float"),
    (assemble("OpCapability Kernel"), "error: the capability Kernel is not supported"),
    (
        assemble(
            'OpCapability DenormFlushToZero; OpExtension "SPV_KHR_float_controls"',
            "OpExecutionMode %main DenormFlushToZero 32",
        ),
        "error: the execution mode DenormFlushToZero is not supported",
    ),
    (
        assemble(
            'OpCapability ShaderClockKHR; OpExtension "SPV_KHR_shader_clock"',
            '%file = OpString "clock.hlsl"',
            "%pair = OpTypeVector %uint 2; %scope = OpConstant %uint 3",
            "OpLine %file 12 7; %now = OpReadClockKHR %pair %scope",
        ),
        "clock.hlsl:12:7: error: the instruction OpReadClockKHR is not supported",
    ),
    (
        assemble(
            notes="OpDecorate %v BuiltIn VertexIndex",
            declarations="%p = OpTypePointer Input %uint; %v = OpVariable %p Input",
            functions=function("unused", "%x = OpLoad %uint %v"),
        ),
        "",
    ),
    (
        assemble(notes=BLOCK_NOTES, declarations=BLOCK, body=STORE),
        "warning: the buffer %10 has no binding, and gets 0:0",
    ),
    (
        assemble("", BLOCK_NOTES + "OpDecorate %buffer NonWritable", BLOCK, STORE),
        "error: this writes to memory that is declared read-only",
    ),
    (
        assemble("", 'OpName %f "f"', "", call("f", "r"), function("f", call("f", "s"))),
        "error: the function 'f' calls itself, which a shader cannot do",
    ),
    (
        assemble(
            body=call("f0", "r"),
            functions=function("f60", "")
            + "".join(
                function(f"f{i}", call(f"f{i + 1}", f"a{i}") + call(f"f{i + 1}", f"b{i}"))
                for i in range(60)
            ),
        ),
        "error: with its calls inlined, the shader has more than 2097152 operations",
    ),
    (nested("OpTypeArray", 30, "{0} %two"), "error: a value or variable takes 4294967296 bytes"),
    (nested("OpTypeStruct", 65, "{0}"), "a type has more than 64 levels of nesting"),
    (nested("OpTypeStruct", 17, "{0} {0}"), "a type has more than 65536 members"),
]

work = Path(sys.argv[1])
work.mkdir(exist_ok=True)
for index, (binary, wanted, *options) in enumerate(CASES):
    module = work / f"{index}.spv"
    module.write_bytes(binary)
    command = ["coral", "compile", module, "--emit", "mlir", "-o", work / "out.mlir", *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    is_refusal = wanted and not wanted.startswith("warning")
    assert wanted in done.stderr and done.returncode == bool(is_refusal), (module, done.stderr)
