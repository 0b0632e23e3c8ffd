//===- SelfTest.cpp - Kernels that check a device against cpu -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SelfTest.h"
#include "CommandLine.h"

#include "coral/Compiler/Compiler.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Batch.h"
#include "coral/Runtime/Driver.h"

#include <algorithm>

namespace coral::tools {

using namespace runtime;

namespace {

struct Test {
  std::string_view name;
  /// Defines `test`, whose result is that invocation's output.
  std::string_view source;
  /// Each launch reads what the one before it wrote.
  unsigned launches = 1;
  /// For the back end.
  std::string_view nvidiaSwitch;
};

} // namespace

constexpr Dim3 groups{2, 2, 2};
constexpr uint32_t invocations = 512;

/// The same bits on every device: results do not depend on the subgroup's size,
/// and are never NaN.
constexpr std::string_view frame = R"(
@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
fn fold(x: f64) -> u32 { let bits = bitcast<vec2<u32>>(x); return bits.x ^ bits.y; }
@compute @workgroup_size(8, 4, 2)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) count: vec3<u32>,
        @builtin(local_invocation_index) lane: u32) {
    let i = ((group.z * count.y + group.y) * count.x + group.x) * 64u + lane;
    output[i] = test(lane, input[i], input[(i + 197u) % 512u]);
}
)";

constexpr std::string_view manyValues = R"(
    var v: array<u32, 48>;
    for (var k = 0u; k < 48u; k++) { v[k] = input[(a + k) % 512u]; }
    for (var n = 0u; n < 2u + (b & 3u); n++) {
        for (var k = 0u; k < 48u; k++) { v[k] = v[k] * 5u + v[(k + 7u) % 48u]; }
    }
    var sum = 0u;
    for (var k = 0u; k < 48u; k++) { sum ^= v[k]; }
    return sum;)";

constexpr Test tests[] = {
    {"a first kernel", "return u32(f64(a >> 16u) * 3.0 + 0.5) + lane;"},
    {"integers", R"(
    let wide = u64(a) * u64(b) + (u64(b) << (lane & 31u));
    return a / (b % 1000u + 1u) + u32(i32(a) % 77) + countOneBits(b) + firstLeadingBit(a)
        + reverseBits(b) + u32(wide >> 29u) + u32(wide % u64(a | 1u));)"},
    {"f32", R"(
    let x = f32(a >> 8u) / 4096.0 + 0.25;
    let y = f32(i32(b)) * 1e-9;
    return bitcast<u32>(fma(x, y, sqrt(x)) / x + floor(y) + min(x, y));)"},
    {"f16", R"(
    let x = vec2(f16(a % 100u), f16(b % 50u)) * 0.125h;
    return bitcast<u32>(fma(x, x.yx, vec2(0.3h)));)"},
    {"f64", R"(
    let x = f64(a) / 65536.0 + 0.25;
    let y = f64(i32(b)) * 1e-9;
    return fold(fma(x, y, sqrt(x)) / x) + u32(x) + bitcast<u32>(f32(y));)"},
    {"f64 functions", R"(
    let x = f64(a) / 65536.0 + 0.25;
    let y = f64(i32(b)) * 1e-9;
    return fold(exp(y)) + fold(log(x)) + fold(sin(x)) + fold(pow(x, y));)"},
    {"divergent branches", R"(
    var x = a;
    for (var n = 0u; n < b % 23u; n++) {
        switch x % 5u {
            case 0u: { x = x / 5u + n; continue; }
            case 1u: { if n > 9u { return x; } }
            default: { x ^= b; }
        }
        if x % 19u == 0u { break; }
        x = x * 3u + 1u;
    }
    return x + 1u;)"},
    {"workgroup memory", R"(
    tile[lane * 64u + a % 64u] = b;
    var sum = 0u;
    for (var n = 1u; n < 64u; n *= 2u) {
        workgroupBarrier();
        sum += tile[(lane ^ n) * 64u + b % 64u] + tile[(lane ^ n) * 64u];
        workgroupBarrier();
        tile[lane * 64u] = sum + a;
    }
    return sum;)"},
    {"atomics", R"(
    atomicAdd(&cells[a % 4u], b);
    atomicMax(&cells[4u + b % 4u], a);
    workgroupBarrier();
    return atomicLoad(&cells[lane % 8u]);)"},
    {"subgroups", R"(
    let sum = subgroupAdd(a);
    if subgroupElect() { atomicAdd(&cells[0], sum); }
    workgroupBarrier();
    return atomicLoad(&cells[0]) + subgroupShuffleXor(b, 3u);)"},
    {"stack and constants", R"(
    var primes = array(2u, 3u, 5u, 7u, 11u, 13u, 17u, 19u, 23u, 29u, 31u);
    var counts: array<u32, 200>;
    for (var n = 0u; n < 40u; n++) { counts[(a + n * b) % 200u] += primes[(b + n) % 11u]; }
    return counts[a % 200u] + counts[(a + b) % 200u];)"},
    {"bounds checks", "return input[a % 1024u] + 1u;"},
    {"many registers", manyValues},
    {"spills", manyValues, 1, "max-registers=24"},
    {"a batch of 50 launches", "return b * 1664525u + (a >> 3u);", 50},
};

static std::vector<uint32_t> makeInput() {
  std::vector<uint32_t> words(invocations);
  uint64_t state = 1;
  for (uint32_t &word : words)
    word = (state = state * 6364136223846793005 + 1442695040888963407) >> 32;
  return words;
}

static Result<std::unique_ptr<Module>> build(Device &device, const Test &test) {
  CompileOptions options{.target = getTargetForChip(device.info().target),
                         .f32 = F32Mode::Precise};
  if (!test.nvidiaSwitch.empty() &&
      getBinaryExtension(options.target) == ".cubin")
    options.switches.emplace_back(test.nvidiaSwitch);
  std::string source = concat("enable f16;\nenable subgroups;\n", frame,
                              "var<workgroup> tile: array<u32, 4096>;\n"
                              "var<workgroup> cells: array<atomic<u32>, 8>;\n"
                              "fn test(lane: u32, a: u32, b: u32) -> u32 {",
                              test.source, "\n}\n");
  Result<Compilation> compiled = compile("self-test.wgsl", source, options);
  CORAL_TRY(compiled);
  return device.load(compiled->bytes);
}

static Result<std::vector<uint32_t>> run(Device &device, const Test &test) {
  Result<std::unique_ptr<Module>> module = build(device, test);
  CORAL_TRY(module);
  std::vector<uint32_t> words = makeInput();
  std::span bytes(reinterpret_cast<uint8_t *>(words.data()), 4 * words.size());
  std::unique_ptr<Buffer> buffers[2];
  for (std::unique_ptr<Buffer> &buffer : buffers) {
    Result<std::unique_ptr<Buffer>> made = device.allocate(bytes.size());
    CORAL_TRY(made);
    buffer = std::move(*made);
    CORAL_TRY(buffer->write(0, bytes));
  }
  std::vector<Step> steps;
  for (unsigned i = 0; i < test.launches; ++i) {
    Result<Launch> launch =
        makeLaunch(*(*module)->kernels().front(), groups, std::nullopt,
                   {{Slot{0, 0}, BufferRange::whole(*buffers[i % 2])},
                    {Slot{0, 1}, BufferRange::whole(*buffers[1 - i % 2])}});
    CORAL_TRY(launch);
    steps.emplace_back(std::move(*launch));
  }
  Result<std::unique_ptr<Batch>> batch = device.record(std::move(steps));
  CORAL_TRY(batch);
  CORAL_TRY((*batch)->replay());
  CORAL_TRY(buffers[test.launches % 2]->read(0, bytes));
  return words;
}

/// `device` is opened when it is needed, since a fault ends it for good.
static Status check(const DeviceInfo &info, std::unique_ptr<Device> &device,
                    const Test &test, std::span<const uint32_t> wanted) {
  if (!device) {
    Result<std::unique_ptr<Device>> opened =
        openDevice(info.id, {std::chrono::seconds(5)});
    CORAL_TRY(opened);
    device = std::move(*opened);
  }
  Result<std::vector<uint32_t>> got = run(*device, test);
  if (!got) {
    device.reset();
    return got.failure();
  }
  auto [wrong, right] = std::ranges::mismatch(*got, wanted);
  if (wrong == got->end())
    return {};
  return deviceFailure(concat("invocation ", wrong - got->begin(), " gave ",
                              toHex(*wrong), ", not ", toHex(*right)));
}

Status runQuickTest(const DeviceInfo &info) {
  std::vector<uint32_t> wanted = makeInput();
  for (uint32_t i = 0; i < invocations; ++i)
    wanted[i] = 3 * (wanted[i] >> 16) + i % 64;
  std::unique_ptr<Device> device;
  return check(info, device, tests[0], wanted);
}

Status runSelfTest(const DeviceInfo &info) {
  Result<std::unique_ptr<Device>> cpu = openDevice("cpu");
  CORAL_TRY(cpu);
  std::unique_ptr<Device> device;
  size_t failures = 0;
  for (const Test &test : tests) {
    Result<std::vector<uint32_t>> wanted = run(**cpu, test);
    CORAL_TRY(wanted);
    Status outcome = check(info, device, test, *wanted);
    failures += !outcome;
    CORAL_TRY(printOut(outcome ? concat("  agrees  ", test.name, "\n")
                               : concat("  FAILS   ", test.name, ": ",
                                        outcome.failure().message, "\n")));
  }
  if (failures)
    return deviceFailure(
        concat(failures, " of ", std::size(tests), " kernels failed"));
  return {};
}

} // namespace coral::tools
