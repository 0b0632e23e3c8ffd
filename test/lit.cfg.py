import glob
import os
import shutil

import lit.formats

config.name = "Coral"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".comp", ".ll", ".mir", ".mlir", ".ptx", ".sass", ".spvasm", ".test", ".wgsl"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.coral_source, "test")
config.test_exec_root = os.path.join(config.coral_build, "test")

# utils/install.sh puts the optional judges, such as nvdisasm, in .tools.
path = os.pathsep.join(
    [
        os.path.join(config.coral_build, "bin"),
        config.llvm_tools,
        os.environ["PATH"],
        *sorted(glob.glob(os.path.join(config.coral_source, ".tools", "*", "bin"))),
    ]
)
config.environment["PATH"] = path
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["CORAL_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")
judges = ("chromium", "llvm-spirv-19", "mpirun", "nvcc", "nvdisasm", "tmux", "zig")
config.available_features.update(t for t in judges if shutil.which(t, path=path))

# `%with-cuda12 COMMAND` finds the last nvcc, ptxas and nvdisasm that know sm_70.
cuda12 = os.path.join(config.coral_source, ".tools", "cuda12", "env", "bin")
if shutil.which("nvcc", path=cuda12):
    config.available_features.add("cuda12")
config.substitutions.append(("%with-cuda12", f"env 'PATH={cuda12}{os.pathsep}{path}'"))

# Debian's interpreter is the one that sees Debian's NumPy.
config.substitutions.append(("%python", "/usr/bin/python3"))
config.substitutions.append(("%root", config.coral_source))

# `%exits N COMMAND` demands that exit status, and joins standard error to standard output.
exits = os.path.join(config.test_source_root, "Inputs", "exits.sh")
config.substitutions.append(("%exits", f"sh {exits}"))
fakes = os.path.join(config.test_exec_root, "Fakes")
config.substitutions.append(("%with-fake-libcuda", f"env LD_LIBRARY_PATH={fakes}"))
config.substitutions.append(("%lib", os.path.join(config.coral_build, "lib")))
config.substitutions.append(("%build", config.coral_build))

# The stock mlir-opt with Coral's plugin, and mlir-runner over Coral's runtime.
plugin = os.path.join(config.coral_build, "lib", "coral", "CoralPlugin.so")
config.substitutions.append(("%plugin", plugin))
config.substitutions.append(("%mlir-opt", f"mlir-opt-22 --load-dialect-plugin={plugin}"))
libraries = [
    os.path.join(config.coral_build, "lib", "libcoral-mlir-runner.so"),
    os.path.join(config.llvm_tools, "..", "lib", "libmlir_runner_utils.so"),
    os.path.join(config.llvm_tools, "..", "lib", "libmlir_c_runner_utils.so"),
]
runner = f"mlir-runner-22 --entry-point-result=void --shared-libs={','.join(libraries)}"
config.substitutions.append(("%mlir-runner", runner))

# An outside emulator of AMD's chips; see docs/amd.md.
if tinygrad := os.environ.get("CORAL_TINYGRAD"):
    config.available_features.add("tinygrad")
    config.substitutions.append(("%tinygrad", tinygrad))
