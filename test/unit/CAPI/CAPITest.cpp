//===- CAPITest.cpp - The C interface, on the cpu device ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral-c/Compiler.h"

#include <gtest/gtest.h>

namespace {

constexpr std::string_view shader = R"(
struct Table { entries: array<vec4<u32>, 512> }
override factor = 1u;
@group(0) @binding(0) var<storage, read_write> word: u32;
@group(0) @binding(1) var<uniform> addend: u32;
@group(0) @binding(2) var<uniform> table: Table;
@compute @workgroup_size(1) fn step() { word = factor * word + addend; }
@compute @workgroup_size(1) fn lookUp() { word = table.entries[511].w; }
)";

/// Empty on success.
std::string outcome(CoralError *error) {
  if (!error)
    return "";
  std::string text =
      std::to_string(coralErrorKind(error)) + ": " + coralErrorMessage(error);
  coralErrorRelease(error);
  return text;
}

#define EXPECT_OK(call) EXPECT_EQ(outcome(call), "")

/// Also when lit, which names another cache, does not run this program.
const int keepsOutOfUsersCache = setenv("CORAL_CACHE_SIZE", "0", true);

class CAPITest : public testing::Test {
protected:
  void SetUp() override {
    const char *options[] = {"--override", "factor=10", nullptr};
    ASSERT_EQ(outcome(coralDeviceOpen("cpu", 0, &device)), "");
    ASSERT_EQ(outcome(coralModuleCompile(device, "step.wgsl", shader.data(),
                                         shader.size(), options, &module)),
              "");
    buffer = makeZeros();
  }

  void TearDown() override {
    coralDeviceRelease(device);
    coralModuleRelease(module);
    coralBufferRelease(buffer);
  }

  CoralBuffer *makeZeros() {
    CoralBuffer *made = nullptr;
    uint64_t zeros = 0;
    EXPECT_OK(coralBufferCreate(device, sizeof zeros, &made));
    EXPECT_OK(coralBufferWrite(made, 0, &zeros, sizeof zeros));
    return made;
  }

  CoralLaunch *makeStep(CoralBuffer *on, uint32_t addend) {
    CoralLaunch *launch = nullptr;
    EXPECT_OK(coralLaunchCreate(module, "step", &launch));
    EXPECT_OK(coralLaunchBindBuffer(launch, 0, 0, on, 0, 4));
    EXPECT_OK(coralLaunchBindBytes(launch, 0, 1, &addend, sizeof addend));
    return launch;
  }

  static uint32_t read(CoralBuffer *from, uint64_t offset = 0) {
    uint32_t word = 0;
    EXPECT_OK(coralBufferRead(from, offset, &word, sizeof word));
    return word;
  }

  CoralDevice *device = nullptr;
  CoralModule *module = nullptr;
  CoralBuffer *buffer = nullptr;
};

TEST_F(CAPITest, ListsDevices) {
  std::set<std::string> ids;
  EXPECT_OK(coralListDevices(
      [](const CoralDeviceInfo *info, void *set) {
        static_cast<decltype(ids) *>(set)->insert(info->id);
      },
      &ids));
  EXPECT_TRUE(ids.contains("cpu") && ids.contains("emu:sm_90"));
  EXPECT_STREQ(coralDeviceInfo(device)->target, "cpu");
}

TEST_F(CAPITest, ReplaysAndChangesABatchThatOutlivesItsParts) {
  CoralLaunch *one = makeStep(buffer, 1), *two = makeStep(buffer, 2);
  CoralBatch *batch = nullptr;
  EXPECT_OK(coralBatchCreate(device, &batch));
  coralDeviceRelease(std::exchange(device, nullptr));
  coralModuleRelease(std::exchange(module, nullptr));
  EXPECT_OK(coralBatchAddLaunch(batch, one));
  EXPECT_OK(coralBatchAddCopy(batch, buffer, 4, buffer, 0, 4));
  EXPECT_OK(coralBatchAddLaunch(batch, one));
  coralLaunchRelease(one);
  EXPECT_OK(coralBatchReplay(batch));
  EXPECT_EQ(std::pair(read(buffer), read(buffer, 4)), std::pair(11U, 1U));

  EXPECT_OK(coralBatchSetLaunch(batch, 2, two));
  EXPECT_OK(coralBatchReplay(batch));
  EXPECT_EQ(read(buffer), 1112U);
  EXPECT_OK(coralBatchSetLaunch(batch, 1, two));
  EXPECT_OK(coralBatchReplay(batch));
  EXPECT_EQ(read(buffer), 1112122U);
  EXPECT_EQ(outcome(coralBatchSetLaunch(batch, 3, two)),
            "2: the batch has no step 3");
  coralLaunchRelease(two);
  coralBatchRelease(batch);
}

TEST_F(CAPITest, TakesALargeUniformAsBytes) {
  std::vector<uint32_t> table(2048);
  table.back() = 77;
  CoralLaunch *launch = nullptr;
  EXPECT_OK(coralLaunchCreate(module, "lookUp", &launch));
  EXPECT_OK(coralLaunchBindBuffer(launch, 0, 0, buffer, 0, 4));
  EXPECT_OK(coralLaunchBindBytes(launch, 0, 2, table.data(), 4 * table.size()));
  double milliseconds[2] = {};
  EXPECT_OK(coralLaunchTime(launch, 2, milliseconds));
  EXPECT_GT(milliseconds[1], 0);
  EXPECT_EQ(read(buffer), 77U);
  coralLaunchRelease(launch);
}

TEST_F(CAPITest, ServesSeveralThreads) {
  std::vector<std::jthread> threads;
  for (uint32_t digit = 1; digit <= 4; ++digit)
    threads.emplace_back([this, digit] {
      for (unsigned round = 0; round < 20; ++round) {
        CoralBuffer *own = makeZeros();
        CoralLaunch *launch = makeStep(own, digit);
        for (unsigned i = 0; i < 3; ++i)
          EXPECT_OK(coralLaunchRun(launch));
        EXPECT_EQ(read(own), 111 * digit);
        coralBufferRelease(own);
        coralLaunchRelease(launch);
      }
    });
}

TEST_F(CAPITest, LoadsItsMemberOfABundle) {
  CoralCompilation *bundle = nullptr;
  EXPECT_OK(coralCompile("sm_75,cpu", "step.wgsl", shader.data(), shader.size(),
                         nullptr, &bundle));
  auto load = [&](CoralDevice *on) {
    coralModuleRelease(std::exchange(module, nullptr));
    return coralModuleLoad(on, coralCompilationData(bundle),
                           coralCompilationSize(bundle), &module);
  };
  ASSERT_EQ(outcome(load(device)), "");
  CoralLaunch *launch = makeStep(buffer, 7);
  EXPECT_OK(coralLaunchRun(launch));
  EXPECT_EQ(read(buffer), 7U);
  coralLaunchRelease(launch);

  CoralDevice *other = nullptr;
  EXPECT_OK(coralDeviceOpen("emu:sm_86", 0, &other));
  EXPECT_TRUE(
      outcome(load(other)).starts_with("1: the bundle is for sm_75, cpu, but"));
  coralDeviceRelease(other);
  coralCompilationRelease(bundle);
}

TEST_F(CAPITest, ReportsErrorsAsValues) {
  CoralModule *none = nullptr;
  const char *wrong[] = {"--help", nullptr};
  EXPECT_TRUE(
      outcome(coralModuleCompile(device, "a.wgsl", "fn", 2, nullptr, &none))
          .starts_with("1: a.wgsl:1:3: error:"));
  EXPECT_TRUE(outcome(coralModuleCompile(device, "a.wgsl", "", 0, wrong, &none))
                  .starts_with("2: unknown option '--help'"));
  EXPECT_TRUE(
      outcome(coralModuleLoad(device, "junk", 4, &none)).starts_with("1: "));
  EXPECT_EQ(none, nullptr);

  CoralLaunch *launch = makeStep(buffer, 1);
  EXPECT_OK(coralLaunchBindBytes(launch, 0, 0, "word", 4));
  EXPECT_EQ(outcome(coralLaunchRun(launch)), "2: binding 0:0 takes a buffer");

  coralDeviceRelease(device);
  EXPECT_OK(coralDeviceOpen("emu", 0, &device));
  CoralBuffer *foreign = makeZeros();
  EXPECT_EQ(outcome(coralLaunchBindBuffer(launch, 0, 0, foreign, 0, 4)),
            "2: the objects belong to different devices");
  coralBufferRelease(foreign);
  coralLaunchRelease(launch);
}

} // namespace
