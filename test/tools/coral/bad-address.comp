// Nothing checks a buffer address, and on cpu a bad one is a signal.
// RUN: %exits 3 coral run %s --device cpu --groups 64 --bind 0:0=u64:16 | FileCheck %s
// CHECK: coral: error: kernel 'main' used a bad address on cpu

#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Cell { uint value; };
layout(binding = 0) buffer Root { Cell cell; };

void main() { cell.value = 1; }
