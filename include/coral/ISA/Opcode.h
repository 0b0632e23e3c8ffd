//===- Opcode.h - The SASS operations and their operands ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_ISA_OPCODE_H
#define CORAL_ISA_OPCODE_H

#include <cstdint>

namespace coral::isa {

/// The operations, named as nvdisasm's mnemonics. Variants whose operand lists
/// differ have enumerators of their own.
///
/// Each comment gives `results = sources`, which is the order of
/// Instruction::operands, and then the modifiers; one in parentheses is the
/// default and may be left out. Every operand is present: an unwanted result is
/// RZ or PT, an absent carry is !PT.
///
///   d, a, b, c  registers. One of b and c may instead be an immediate, a
///               uniform register or a constant; an operation that lacks c
///               allows that in b. `.64` marks a pair.
///   u, v        predicate results          p, q, r  predicate sources
///   #name       an immediate               ud, ua   uniform registers
///
/// The uniform twin of an operation has the same operands in uniform registers
/// and predicates, takes no constant, and is guarded by a uniform predicate.
///
/// No chip has every operation or form: ask Chip::has and isEncodable. Where a
/// mnemonic changes between chips, the enumerator has sm_90's.
enum class Opcode : uint8_t {
  // Integers. An operand's `neg` is its two's complement, but in the X variants
  // and in FLO and POPC its bitwise complement.
  MOV,           ///< d = b
  SEL,           ///< d = a b p; a if p
  IADD3,         ///< d u v = a b c; u and v are the carries
  IADD3_X,       ///< d u v = a b c p q; p and q are carries
  VIADD,         ///< d = a b; only b negates. Runs in the FMA pipe
  IMAD,          ///< d = a b c; only c negates. (S32) U32
  IMAD_X,        ///< d = a b c p. (S32) U32
  IMAD_WIDE,     ///< d.64 u = a b c.64. (S32) U32
  IMAD_WIDE_X,   ///< d.64 u = a b c.64 p. (S32) U32
  IMAD_HI,       ///< d u = a b c.64; high word of a*b + c. (S32) U32
  IMAD_HI_X,     ///< d u = a b c.64 p. (S32) U32
  LEA,           ///< d u = a b #shift; (a << shift) + b
  LEA_X,         ///< d u = a b #shift p
  LEA_HI,        ///< d u = a b c #shift; high word of (c:a << shift), + b
  LEA_HI_X,      ///< d u = a b c #shift p
  LEA_HI_SX32,   ///< d u = a b #shift; c is the sign of a
  LEA_HI_X_SX32, ///< d u = a b #shift p
  LOP3,          ///< d u = a b c #table p; u = (d != 0) | p. PAND
  SHF,           ///< d = a b c; c:a shifted by b. L R, W, S64 U64 S32 U32, HI
  PRMT,          ///< d = a b c; the bytes of c:a that b selects
  IABS,          ///< d = b
  VIMNMX,        ///< d = a b p; the minimum if p. (S32) U32 S16x2 U16x2, RELU
  VIMNMX3,       ///< d = a b c p. (S32) U32, RELU
  VIADDMNMX, ///< d = a b c p; the minimum of a + b and c if p. (S32) U32, RELU
  VABSDIFF,  ///< d u = a b c; |a - b| + c. (S32) U32
  ISETP,     ///< u v = a b p. F LT EQ LE GT NE GE T, (S32) U32, AND OR XOR
  ISETP_EX,  ///< u v = a b p q; q is the result for the low words
  SGXT,      ///< d = a b; the low b bits of a, extended. W, (S32) U32
  BMSK,      ///< d = a b; b ones from bit a up. W
  IDP_4A,    ///< d = a b c. U8 S8 for a, SrcU8 SrcS8 for b
  IDP_2A,    ///< d = a b c. LO HI, U16 S16 for a, SrcU8 SrcS8 for b
  FLO,       ///< d u = b; the leading one's position, or -1. (S32) U32, SH
  POPC,      ///< d = b
  BREV,      ///< d = b

  // sm_120's integers of 64 bits. Registers are pairs, and an immediate is
  // sign-extended, unless it is given as its two words.
  MOV_64,     ///< d = b
  MOV_64_IMM, ///< d = #low #high
  SEL_64,     ///< d = a b p
  IADD,       ///< d u = a b; 32 bits
  IADD_X,     ///< d u = a b p; 32 bits
  IADD_64,    ///< d u = a b
  ISETP_64,   ///< u v = a b p. As ISETP, with U64 S64
  IMNMX_64,   ///< d = a b p. U64 S64

  // Predicates.
  PLOP3, ///< u v = p q r #table #table; r may be a uniform predicate
  P2R,   ///< d = a b; also reads the predicates in mask b. B1 B2 B3
  R2P,   ///< = a b; writes the predicates in mask b. a may select a byte

  // f32. Rounding is (RN) RM RP RZ.
  FADD,  ///< d = a b. FTZ, rounding, SAT
  FMUL,  ///< d = a b. FTZ FMZ, D2 D4 D8 M2 M4 M8, rounding, SAT
  FFMA,  ///< d = a b c. FTZ FMZ, rounding, SAT
  FMNMX, ///< d = a b p; the minimum if p. FTZ, NaN
  FSEL,  ///< d = a b p; a if p. FTZ
  FSETP, ///< u v = a b p. F LT ... GE NUM NaN LTU ... GEU T, FTZ, AND OR XOR
  FSET,  ///< d = a b p; 1.0 or 0.0. As FSETP
  FCHK,  ///< u = a b; whether a / b needs the slow path
  MUFU,  ///< d = b. COS SIN EX2 LG2 RCP RSQ RCP64H RSQ64H SQRT TANH, F16

  // f64. Registers are pairs; an immediate is the high word.
  DADD,  ///< d = a b. Rounding
  DMUL,  ///< d = a b. Rounding
  DFMA,  ///< d = a b c. Rounding
  DSETP, ///< u v = a b p. As FSETP, but MIN and MAX replace F and T

  // Pairs of f16. Registers take a Swizzle; an immediate holds both halves.
  HADD2,     ///< d = a b. FTZ, SAT
  HADD2_F32, ///< d = a b; the f32 sum of the low halves. Converts with a = -RZ
  HMUL2,     ///< d = a b. FTZ FMZ, SAT
  HFMA2,     ///< d = a b c. FTZ FMZ, SAT
  HFMA2_MMA, ///< d = a b c; runs in the f64 pipe, without swizzles
  HMNMX2,    ///< d = a b p. FTZ, NaN
  HSETP2,    ///< u v = a b p; u for the low halves. As FSETP, H_AND
  HSET2,     ///< d = a b p. As FSETP, BF

  // Conversions. The result's type is F32, U64 and so on, the source's SrcF32,
  // SrcU64 and so on. A narrow source takes a Swizzle.
  F2F,  ///< d = b. FTZ, both types, rounding
  F2I,  ///< d = b. FTZ, (S32), (SrcF32), (ROUND) FLOOR CEIL TRUNC, NTZ
  I2F,  ///< d = b. (F32), (SrcS32), rounding
  I2FP, ///< d = b; to f32, with a fixed latency. SrcS32 SrcU32, (RN) RZ
  F2FP, ///< d = a b; two f32 to f16, a in the high half. (RN) RZ
  FRND, ///< d = b. FTZ, F16 (F32) F64, (ROUND) FLOOR CEIL TRUNC

  // The uniform datapath.
  UMOV,
  USEL,
  UIADD3,
  UIADD3_X,
  UIMAD,
  UIMAD_X,
  UIMAD_WIDE,
  UIMAD_WIDE_X,
  ULEA,
  ULEA_X,
  ULEA_HI,
  ULEA_HI_X,
  ULEA_HI_SX32,
  ULEA_HI_X_SX32,
  ULOP3,
  USHF,
  UPRMT,
  UISETP,
  UISETP_EX,
  USGXT,
  UBMSK,
  UFLO,
  UPOPC,
  UBREV,
  UPLOP3,
  UP2UR,
  ULDC, ///< ud = constant uindex; uindex is URZ or a byte offset. Size
  R2UR, ///< ud u = a; the guard is an ordinary predicate
  S2UR, ///< ud = special

  // sm_120's further uniform operations, which getUniformTwin does not name.
  UMOV_64,
  UMOV_64_IMM,
  USEL_64,
  UIADD3_64,
  UISETP_64,
  UVIMNMX,
  UIABS,
  UFADD,
  UFMUL,
  UFFMA,
  UFSEL,
  UFSETP,
  UI2F,
  UI2FP,
  UF2I,

  // Special registers and the warp.
  S2R,       ///< d = special
  CS2R,      ///< d.64 = special; SRZ zeroes a pair. (B64) B32
  VOTE,      ///< d u = p; d is the ballot. ALL ANY EQ
  VOTEU,     ///< ud uu = p; the guard and p are ordinary predicates
  SHFL,      ///< d u = a lane clamp; each a register or #. IDX UP DOWN BFLY
  REDUX,     ///< ud = a. (AND) OR XOR SUM MIN MAX, (U32) S32
  CREDUX,    ///< ud = a; with a fixed latency. MIN MAX, (U32) S32
  MATCH_ANY, ///< d = a. (U32) U64
  MATCH_ALL, ///< d u = a. (U32) U64

  // Memory. Size is U8 S8 U16 S16 (B32) B64 B128. `address` stands for three
  // operands, base ubase #offset, which are added; an absent one is RZ or URZ.
  // A global or generic base and ubase are pairs, but see Mod::Base32 and
  // Mod::Descriptor. Order is CONSTANT, or STRONG_SM STRONG_GPU STRONG_SYS.
  LDC, ///< d = constant index; index is RZ or a byte offset. Size
  LDG, ///< d = address. Size, order, EF EL LU EU NA, LTC64B LTC128B LTC256B
  LDG_OR_ZERO, ///< d = address p; zero, and no access, unless p. As LDG
  STG,         ///< = address data. Size, order, EF EL LU EU NA
  LD,          ///< As LDG
  ST,          ///< As STG
  LDS,         ///< d = address. Size
  STS,         ///< = address data. Size
  LDL,         ///< d = address. Size, LU
  STL,         ///< = address data. Size

  // Atomics. The operation is ADD MIN MAX INC DEC AND OR XOR EXCH; the type is
  // (U32) S32 B64 S64, or with ADD outside shared memory F32 (which flushes
  // denormals), F64 or F16x2.
  ATOMG,          ///< d u = address data. Operation, type, order
  ATOMG_CAS,      ///< d u = base #offset expected data. (U32) B64, order
  REDG,           ///< = address data. Operation but EXCH, type, order
  ATOM,           ///< As ATOMG; u is false if shared memory cannot do it
  ATOM_CAS,       ///< As ATOMG_CAS
  ATOM_CAST,      ///< As ATOM_CAS, but d is 1 on success, else 0. SPIN
  ATOMS,          ///< d = address data. Operation, (U32) S32, or EXCH with B64
  ATOMS_CAS,      ///< d = base #offset expected data. (U32) B64
  ATOMS_CAST,     ///< As ATOMS_CAS, but d is 1 on success, else 0. SPIN
  ATOMS_CAST_P,   ///< u = as ATOMS_CAST; its form from sm_100 on
  ATOMS_POPC_INC, ///< d = address; adds one for each lane
  QSPC, ///< d u = base #offset; whether a generic address is G, L, S or D

  // Ordering.
  BAR,       ///< = #id; BAR.SYNC.DEFER_BLOCKING for the whole block
  BAR_RED,   ///< = #id p; B2R reads the result. POPC AND OR
  B2R,       ///< d u =; B2R.RESULT
  MEMBAR,    ///< SC ALL, CTA SM GPU SYS
  ERRBAR,    ///<
  CGAERRBAR, ///<
  CCTL,      ///< CCTL.IVALL
  ACQBULK,   ///< waits for the grids that this one depends on
  PREEXIT,   ///< lets the grids that depend on this one start
  DEPBAR,    ///< = #scoreboard #count #mask; waits until at most count are
             ///< pending on the scoreboard, and none on those in the mask

  // Control. A lane acts if both the guard and p hold.
  BRA,      ///< = p target. Uniform (.U)
  BRA_DIV,  ///< = p umask target; taken if lanes of umask are elsewhere. Before
            ///< sm_80 umask is URZ, and stands for all lanes
  BRA_CONV, ///< = p umask target; taken if none are
  BRA_U,    ///< = p up target; up is a uniform predicate that must hold too
  BRX,      ///< = p a.64 #offset; goes to the next instruction + offset + a
  BSSY,     ///< barrier = p target. RELIABLE RECONVERGENT, as the next two
  BSYNC,    ///< = p barrier
  BREAK,    ///< = p barrier
  BMOV,     ///< barrier = a
  BMOV_CLEAR,          ///< d = barrier; also empties the barrier
  WARPSYNC,            ///< = p a; a is the lane mask. EXCLUSIVE
  WARPSYNC_ALL,        ///< = p
  WARPSYNC_COLLECTIVE, ///< = p a target
  ENDCOLLECTIVE,       ///< = p
  YIELD,               ///< = p
  NANOSLEEP,           ///< = p b
  CALL,                ///< = p target; CALL.REL.NOINC
  RET,                 ///< = p a.64 target; RET.REL.NODEC, goes to target + a
  EXIT,                ///< = p
  BPT,                 ///< = #code; BPT.TRAP
  NOP,
};

constexpr unsigned numOpcodes = static_cast<unsigned>(Opcode::NOP) + 1;

} // namespace coral::isa

#endif // CORAL_ISA_OPCODE_H
