//===- BufferAddressTest.cpp - Buffer addresses, by value -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Only a host program knows where its buffers are, so lit cannot run these.
//
//===----------------------------------------------------------------------===//

#include "coral/Compiler/Compiler.h"
#include "coral/Runtime/Arguments.h"
#include "coral/Runtime/Driver.h"

#include <gtest/gtest.h>

using namespace coral;
using namespace coral::runtime;

namespace {

constexpr std::string_view shader = R"(#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node {
  Node next;
  uint value;
  uint visits;
};
// glslang promises each of these elements the alignment of the first.
layout(buffer_reference, scalar) buffer Triples { uvec3 triples[]; };
layout(push_constant) uniform Push { Node head; };

void main() {
  uint sum = 0, count = 0;
  for (Node node = head; uint64_t(node) != 0; node = node.next, ++count) {
    sum += node.value;
    atomicAdd(node.visits, count + 1);
  }
  Triples tail = Triples(uvec2(head + 3));
  tail.triples[count - 2] = uvec3(sum, count, (head + 2 - 1).value);
  tail.triples[count - 3] = tail.triples[count - 2] * 2;
})";

template <typename T>
std::span<uint8_t> getBytes(T &object) {
  return {reinterpret_cast<uint8_t *>(&object), sizeof object};
}

class BufferAddress : public testing::TestWithParam<const char *> {};

TEST_P(BufferAddress, WalksALinkedList) {
  auto device = openDevice(GetParam());
  ASSERT_TRUE(device) << device.failure().message;
  auto binary = compile("list.comp", shader, {(*device)->info().target});
  ASSERT_TRUE(binary) << binary.failure().message;
  auto module = (*device)->load(binary->bytes);
  ASSERT_TRUE(module) << module.failure().message;

  struct Node {
    uint64_t next;
    uint32_t value, visits;
  };
  struct {
    Node nodes[3];
    std::array<uint32_t, 6> tail;
  } memory;
  auto buffer = (*device)->allocate(sizeof memory);
  ASSERT_TRUE(buffer);
  uint64_t head = (*buffer)->address();
  memory = {{{head + 32, 1, 0}, {0, 20, 0}, {head + 16, 300, 0}}, {}};
  ASSERT_TRUE((*buffer)->write(0, getBytes(memory)));

  auto launch = makeLaunch(*(*module)->kernels()[0], {1, 1, 1}, std::nullopt,
                           {{pushConstantSlot, getBytes(head)}});
  ASSERT_TRUE(launch) << launch.failure().message;
  Status ran = (*device)->run({&*launch, 1});
  ASSERT_TRUE(ran) << ran.failure().message;
  ASSERT_TRUE((*buffer)->read(0, getBytes(memory)));
  EXPECT_EQ(memory.tail, (std::array<uint32_t, 6>{642, 6, 40, 321, 3, 20}));
  EXPECT_EQ(memory.nodes[0].visits, 1u);
  EXPECT_EQ(memory.nodes[2].visits, 2u);
  EXPECT_EQ(memory.nodes[1].visits, 3u);
}

INSTANTIATE_TEST_SUITE_P(Devices, BufferAddress, testing::Values("cpu", "emu"));

} // namespace
