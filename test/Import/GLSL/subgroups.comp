// RUN: %expect %s
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_ARB_shader_ballot : require
#extension GL_AMD_shader_ballot : require
#include "expect.glsl"

layout(local_size_x = 64) in;

uint together() { return subgroupBallot(true).x; }

uint leaveEarly(uint lane) {
  if (lane < 4)
    return together();
  return ~together();
}

void main() {
  uint lane = gl_SubgroupInvocationID;
  EXPECT(gl_SubgroupSize == 32 && gl_NumSubgroups == 2 && 32 * gl_SubgroupID + lane == gl_LocalInvocationIndex);
  EXPECT(gl_SubgroupEqMask == uvec4(1u << lane, 0, 0, 0) && gl_SubgroupLtMask.x == (1u << lane) - 1);
  EXPECT(gl_SubgroupGeMask.x == ~gl_SubgroupLtMask.x && gl_SubgroupGtMask.x == ~gl_SubgroupLeMask.x);
  EXPECT(gl_SubgroupLeMask.x == (gl_SubgroupLtMask.x | 1u << lane));

  EXPECT(subgroupAdd(uvec2(lane, 1)) == uvec2(496, 32) && subgroupAdd(double(lane) / 2) == 248);
  EXPECT(subgroupInclusiveAdd(lane) == lane * (lane + 1) / 2 && subgroupExclusiveAdd(2.0) == 2 * lane);
  EXPECT(subgroupMin(int(lane) - 3) == -3 && subgroupMax(lane - 3) == ~0u && subgroupMax(-1.0 - lane) == -1);
  EXPECT(subgroupMul(lane < 5 ? 2 : 1) == 32 && subgroupXor(1u << lane) == ~0u && subgroupOr(lane == 9));
  EXPECT(subgroupClusteredAdd(lane, 4) == 16 * (lane / 4) + 6 && !subgroupAnd(lane != 9));
  EXPECT(subgroupElect() == (lane == 0) && subgroupAll(lane < 32) && !subgroupAny(lane > 31));
  EXPECT(subgroupAllEqual(uvec2(gl_SubgroupID)) && !subgroupAllEqual(vec2(1, lane)));

  uint up = subgroupShuffleUp(lane, 2), down = subgroupShuffleDown(lane, 2);
  EXPECT((lane < 2 || up == lane - 2) && (lane > 29 || down == lane + 2));
  EXPECT(subgroupShuffle(lane * 0.5lf, 31 - lane) == (31 - lane) * 0.5 && subgroupShuffleXor(lane, 5) == (lane ^ 5));
  EXPECT(subgroupBroadcast(lane, 7) == 7 && subgroupQuadBroadcast(lane, 2) == lane / 4 * 4 + 2);
  EXPECT(uvec3(subgroupQuadSwapHorizontal(lane), subgroupQuadSwapVertical(lane), subgroupQuadSwapDiagonal(lane)) == (lane ^ uvec3(1, 2, 3)));

  uvec4 odd = subgroupBallot(lane % 2 == 1);
  EXPECT(odd == uvec4(0xaaaaaaaau, 0, 0, 0) && subgroupInverseBallot(odd) == (lane % 2 == 1));
  EXPECT(subgroupBallotBitCount(odd) == 16 && subgroupBallotBitExtract(odd, 3) && !subgroupBallotBitExtract(odd, 4));
  EXPECT(subgroupBallotInclusiveBitCount(odd) == (lane + 1) / 2 && subgroupBallotExclusiveBitCount(odd) == lane / 2);
  EXPECT(subgroupBallotFindLSB(odd) == 1 && subgroupBallotFindMSB(odd) == 31);
  EXPECT(ballotARB(lane < 3) == 7ul && readInvocationARB(lane, 4) == 4 && mbcntAMD(0xaaaaaaaaul) == lane / 2);
  EXPECT(swizzleInvocationsAMD(lane, uvec4(3, 2, 1, 0)) == (lane ^ 3) && addInvocationsNonUniformAMD(1) == 32);
  EXPECT(swizzleInvocationsMaskedAMD(lane, uvec3(7, 8, 1)) == (((lane & 7) | 8) ^ 1));
  EXPECT(writeInvocationAMD(1u, 2u, 6) == (lane == 6 ? 2 : 1));

  // Lanes part and meet where the source's structure says.
  if (lane >= 8) {
    EXPECT(together() == 0xffffff00u && subgroupBroadcastFirst(lane) == 8 && subgroupElect() == (lane == 8));
  } else {
    EXPECT(subgroupAdd(1) == 8);
  }
  EXPECT(leaveEarly(lane) == 15 && together() == ~0u);
  uint atBreak = 0;
  for (uint i = 0;; ++i) {
    EXPECT(together() == ~0u << 8 * i);
    if (lane / 8 == i) {
      atBreak = together();
      break;
    }
    if (lane % 2 == 0)
      continue;
    EXPECT(together() == 0xaaaaaa00u << 8 * i);
  }
  EXPECT(atBreak == 0xffu << (lane & 24) && together() == ~0u);
  switch (lane % 4) {
  case 1:
    EXPECT(together() == 0x22222222u);
    break;
  default:
    subgroupBarrier();
  }
  if (lane == 31)
    return;
  EXPECT(together() == 0x7fffffffu);
}
