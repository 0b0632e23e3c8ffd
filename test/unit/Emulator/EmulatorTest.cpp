//===- EmulatorTest.cpp - Each hazard, and its repair ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Emulator/Emulator.h"
#include "coral/Binary/Assembly.h"

#include <gtest/gtest.h>

using namespace coral;

namespace {

/// Every kernel starts with the thread's index in R0, the address of its word
/// of `output` in R2, and P0 true in the odd threads.
constexpr std::string_view prologue = R"(
  .kernel k
  .registers 16
  .shared 256
  .stack 8
  .barriers 2
    S2R R0, SR_TID.X ;                        {stall=2 write=0}
    MOV R4, 0x4 ;                             {stall=5 wait=0}
    LOP3.LUT P0, RZ, R0, 0x1, RZ, 0xc0, !PT ;
    IMAD.WIDE R2, R0, R4, c[0x0][0x210] ;     {stall=15 yield}
)";

class Emulator : public testing::Test {
protected:
  Result<emu::Statistics> run(const std::string &body) {
    auto cubin = binary::assemble(
        std::string(prologue) + body + "\nEXIT ; {stall=5}", "test");
    CORAL_TRY(cubin);
    uint64_t address = uint64_t(7) << 32;
    emu::AddressMap memory;
    memory.add({address, sizeof output,
                reinterpret_cast<uint8_t *>(output.data()), isWritable});
    return emu::run(*cubin, cubin->kernels[0],
                    {.block = {uint32_t(output.size()), 1, 1},
                     .params = {reinterpret_cast<uint8_t *>(&address), 8},
                     .limits = {400000}},
                    memory);
  }

  std::string getError(const std::string &body) {
    Result<emu::Statistics> result = run(body);
    return result ? "" : result.failure().message;
  }

  /// Runs `body` twice, with its '$' replaced: `bad` must give the hazard, and
  /// `good` none.
  void check(const std::string &hazard, const std::string &body,
             const std::string &bad, const std::string &good) {
    auto with = [&](const std::string &text) {
      return std::string(body).replace(body.find('$'), 1, text);
    };
    std::string start = "hazard in kernel 'k': " + hazard + ":";
    EXPECT_EQ(getError(with(bad)).substr(0, start.size()), start) << with(bad);
    EXPECT_EQ(getError(with(good)), "") << with(good);
  }

  /// The values that the threads have in R5 after `body`.
  std::array<uint32_t, 64> evaluate(const std::string &body) {
    EXPECT_EQ(getError(body + "\nNOP ; {stall=11}\nSTG.E [R2], R5 ; {wait=0}"),
              "");
    return output;
  }

  std::array<uint32_t, 64> output{};
  bool isWritable = true;
};

TEST_F(Emulator, NamesBothInstructions) {
  EXPECT_EQ(getError("DADD R4, RZ, 1 ; {stall=7}\nDMUL R6, R4, R4"),
            "hazard in kernel 'k': read after write: R4 needs 8 cycles, but "
            "the stalls add up to 7\n"
            "  in    block (0, 0, 0), warp 0\n"
            "  at    /*0x50*/ DMUL R6, R4, R4 ; {stall=1}\n"
            "  after /*0x40*/ DADD R4, RZ, 1 ; {stall=7}");
}

TEST_F(Emulator, StallCounts) {
  check("read after write", "MOV R5, RZ ; {stall=$}\nNOP\nFADD R6, R5, R5", "3",
        "4");
  check("read after write",
        "ISETP.EQ.AND P1, PT, R0, RZ, PT ; {stall=$ yield}\n@P1 NOP", "12",
        "13");
  check("read after write",
        "UIADD3 UR4, URZ, 0x1, URZ ; {stall=$}\nMOV R5, UR4", "5", "6");
  // An H100 forwards a half only to the unit that made it.
  for (auto [reader, early, enough] :
       {std::tuple{"HMUL2 R6, R5, R5", "3", "4"},
        {"HADD2.F32 R6, -RZ, R5.H0_H0", "4", "5"},
        {"HMNMX2 R6, R5, RZ, PT", "4", "5"}})
    check("read after write",
          std::string("HADD2 R5, RZ, RZ ; {stall=$}\n") + reader, early,
          enough);
  check("write after write", "DADD R4, RZ, 1 ; {stall=$}\nMOV R5, RZ", "2",
        "3");
  check("write after read", "MOV R5, R4 ; {stall=$}\nS2R R4, SR_LANEID", "1",
        "2");
  // Lanes that a guard keeps apart do not depend on each other.
  check("read after write", "@P0 MOV R5, RZ\n@$P0 MOV R6, R5", "", "!");
}

TEST_F(Emulator, Scoreboards) {
  check("read after write",
        "LDG.E R5, [R2] ; {stall=15 yield write=1}\nMOV R6, R5 ; {wait=$}", "0",
        "1");
  check("write after write",
        "LDG.E R5, [R2] ; {stall=2 write=1 read=0}\nMOV R5, RZ ; {wait=$}", "0",
        "1");
  check("write after read",
        "STG.E [R2], R0 ; {stall=2 read=1}\nMOV R3, RZ ; {wait=$}", "0", "1");
  check("scoreboard set-up",
        "LDG.E R5, [R2] ; {stall=$ write=1}\nMOV R6, R5 ; {wait=1}", "1", "2");
  check("read after write", R"(LDS R5, [0x400] ; {write=1}
                               LDS R6, [0x400] ; {stall=2 write=1}
                               DEPBAR.LE SB1, 0x1 ; {stall=4}
                               MOV R7, $)",
        "R6", "R5");
}

TEST_F(Emulator, WaitCoversOnlyItsOwnQueue) {
  const std::string body = "$ ; {stall=2 write=1}\nMOV R8, R5 ; {wait=1}";
  check("read after write", "LDS R5, [0x400]\n" + body, "LDG.E R6, [R2]",
        "LDS R6, [0x400]");
  check("read after write", "MUFU.RCP R5, R0\n" + body, "I2F.F64 R6, R0",
        "I2F R6, R0");
  check("read after write", R"(LDG.E R5, [R2] ; {$}
                               LDG.E R6, [R2] ; {stall=2 write=1}
                               MOV R8, R5 ; {wait=1})",
        "", "write=1");
}

TEST_F(Emulator, WaitOnOnePathDoesNotCoverAnother) {
  check("read after write", R"(LDG.E R5, [R2] ; {write=1}
                               BSSY B0, `(.Lafter)
                               @P0 BRA `(.Ljoin) ; {stall=5}
                               NOP ; {wait=1}
                             .Ljoin:
                               BSYNC B0 ; {stall=5 $}
                             .Lafter:
                               MOV R6, R5)",
        "", "wait=1");
}

TEST_F(Emulator, QueueOnOnePathDoesNotCoverAnother) {
  check("read after write", R"(LDS R5, [0x400]
                               BSSY B0, `(.Lafter)
                               $ BRA `(.Ljoin) ; {stall=5}
                               LDS R6, [0x400] ; {stall=2 write=1}
                             .Ljoin:
                               BSYNC B0 ; {stall=5}
                             .Lafter:
                               MOV R7, R5 ; {wait=1})",
        "@P0", "@!PT");
}

TEST_F(Emulator, ManyJoinsWithPendingWorkStayQuick) {
  EXPECT_EQ(evaluate(R"(MOV R5, RZ
                      .Lloop:
                        STS [0x400], R0
                        BSSY B0, `(.Lafter)
                        @P0 BRA `(.Ljoin) ; {stall=5}
                        STS [0x404], R0
                      .Ljoin:
                        BSYNC B0
                      .Lafter:
                        IADD3 R5, R5, 0x1, RZ ; {stall=4}
                        ISETP.NE.AND P1, PT, R5, 0x1000, PT ; {stall=13 yield}
                        @P1 BRA `(.Lloop) ; {stall=5})")[0],
            0x1000U);
}

TEST_F(Emulator, ReuseCache) {
  check("stale reuse", "FADD R4, R4$, R0 ; {stall=4}\nFADD R6, R4, R0",
        ".reuse", "");
}

TEST_F(Emulator, ControlFields) {
  check("illegal control", "NOP ; {stall=12 $}", "", "yield");
  check("illegal control", "NOP ; {stall=0 $}", "", "yield");
  check("illegal control", "FADD R5, R0.reuse, R0 ; {$}", "yield", "");
  check("illegal control", "MOV R5, RZ ; {$}", "write=0", "");
  check("illegal control", "BRA `(.L) ; {stall=$}\n.L:", "4", "5");
}

TEST_F(Emulator, Registers) {
  check("misaligned tuple", "DADD $, RZ, RZ", "R5", "R6");
  check("misaligned tuple", "LDS.128 $, [0x400]", "R6", "R8");
  check("register count", "MOV $, RZ", "R14", "R13");
  check("barrier count", "BAR.SYNC.DEFER_BLOCKING $", "0x2", "0x1");
}

TEST_F(Emulator, Addresses) {
  check("bad address", "LDG.E R5, [R2$]", "+0x4", "");
  check("misaligned address", "LDG.E$ R6, [R2]", ".64", ".U16");
  check("bad address", "STS [$], R0", "0x500", "0x4fc");
  check("bad address", "STS [$], R0", "0x3fc", "0x400");
  check("bad address", "MOV R1, c[0x0][0x28] ; {stall=5}\nSTL [R1+$], R0",
        "-0xc", "-0x8");
  check("bad address", "LDC R5, c[$][0x0]", "0x3", "0x0");
  check("bad address",
        "ULDC.64 UR4, c[0x0][$] ; {stall=2}\nLDG.E R5, desc[UR4][R2.64]",
        "0x210", "0x208");
  isWritable = false;
  check("bad address", "$", "STG.E [R2], R0", "LDG.E R0, [R2]");
}

TEST_F(Emulator, Convergence) {
  // Both ways lead to the same place, but only a join merges the lanes.
  const std::string diverge = "@P0 BRA `(.L) ; {stall=5}\nNOP\n.L:\n$\n";
  check("unconverged", diverge + "BAR.SYNC.DEFER_BLOCKING 0x0", "",
        "WARPSYNC.ALL");
  check("unconverged", diverge + "SHFL.BFLY PT, R5, R0, 0x1, 0x1f", "",
        "WARPSYNC.ALL");
  check("unconverged", "R2UR UR4, $", "R0", "R4");
  check("unconverged", "MOV R5, $ ; {stall=4}\nWARPSYNC R5", "0x1",
        "0xffffffff");
  check("unconverged", R"(UMOV UR4, 0x1
                          @P0 BRA `(.L) ; {stall=5}
                          UMOV UR4, $
                        .L:
                          WARPSYNC.ALL ; {stall=5}
                          MOV R5, UR4)",
        "0x2", "0x1");
}

TEST_F(Emulator, Hangs) {
  check("deadlock", R"(BSSY B0, `(.Lafter)
                       @P0 BRA `(.Ljoin) ; {stall=5}
                       $
                       WARPSYNC.ALL
                       EXIT
                     .Ljoin:
                       BSYNC B0
                     .Lafter:)",
        "", "BREAK B0");
  check("deadlock", R"(ISETP.LT.AND P1, PT, R0, 0x20, PT ; {stall=13 yield}
                       @P1 BAR.SYNC.DEFER_BLOCKING 0x0
                       @!P1 BAR.SYNC.DEFER_BLOCKING $)",
        "0x1", "0x0");
  check("step limit", ".L:\n$ BRA `(.L) ; {stall=5}", "", "@!PT");
}

TEST_F(Emulator, BadCode) {
  check("bad jump", "$ BRA 0x1000 ; {stall=5}", "", "@!PT");
  check("unknown instruction", "$", ".raw 0 0", "NOP");
  check("trap", "$ BPT.TRAP 0x1", "", "@!PT");
}

TEST_F(Emulator, ExitedThreadsCountAsArrived) {
  auto values = evaluate(R"(@P0 EXIT
                            BAR.RED.POPC.DEFER_BLOCKING 0x0, PT
                            B2R.RESULT R5 ; {write=0})");
  EXPECT_EQ(values[62], 32U);
}

TEST_F(Emulator, SpinLockMakesProgress) {
  auto values = evaluate(R"(STS.64 [0x400], RZ
                            BAR.SYNC.DEFER_BLOCKING 0x0
                            BSSY B0, `(.Llocked)
                          .Lspin:
                            YIELD
                            ATOMS.EXCH R6, [0x400], R4 ; {stall=2 write=0}
                            ISETP.NE.AND P1, PT, R6, RZ, PT ; {stall=13 yield wait=0}
                            @P1 BRA `(.Lspin) ; {stall=5}
                            BSYNC B0
                          .Llocked:
                            ATOMS.POPC.INC.32 R5, [URZ+0x404] ; {write=0}
                            STS [0x400], RZ)");
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), values.size());
}

TEST_F(Emulator, NothingStartsAsZero) {
  for (const char *body : {"", "LDS R5, [0x400] ; {write=0}", "MOV R5, UR9"})
    EXPECT_EQ(std::ranges::count(evaluate(body), 0U), 0) << body;
}

TEST_F(Emulator, EstimatesAreInexactButWithinTheirBounds) {
  auto values = evaluate(R"(IMAD R6, R0, 0x1234, RZ ; {stall=5}
                            IADD3 R6, R6, 0x3ff00001, RZ ; {stall=4}
                            MUFU.RCP64H R5, R6 ; {write=0})");
  auto widen = [](uint64_t high) { return std::bit_cast<double>(high << 32); };
  double worst = 0;
  for (unsigned i = 0; i < values.size(); ++i)
    worst = std::max(worst, std::fabs(widen(values[i]) -
                                      1 / widen(0x3ff00001 + i * 0x1234)));
  EXPECT_GT(worst, 0x1p-22);
  EXPECT_LT(worst, 0x1p-20);
}

TEST_F(Emulator, SinglePrecisionNaNIsCanonical) {
  EXPECT_EQ(evaluate("FADD R5, RZ, 0xffc00123")[0], 0x7fffffffU);
  EXPECT_EQ(evaluate("FSEL R5, RZ, 0xffc00123, !PT")[0], 0xffc00123U);
}

TEST_F(Emulator, CountsInstructions) {
  emu::Statistics statistics = *run("@P0 EXIT\nNOP");
  EXPECT_EQ(statistics.warpInstructions, 2U * 7);
  EXPECT_EQ(statistics.threadInstructions, 64U * 5 + 32 * 2);
  EXPECT_EQ(statistics.byOpcode[unsigned(isa::Opcode::EXIT)], 4U);
}

} // namespace
