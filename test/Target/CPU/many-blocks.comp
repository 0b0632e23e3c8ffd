// A kernel of more than 10,000 blocks gets LLVM's quick code generator. Each checked load makes two.

// RUN: coral run %s --device cpu --groups 1 --bind 0:0=u32:0,1,2,3,4,0 --bind 0:1=zeros:4 --print 0:1 \
// RUN:   | FileCheck %s
// The walk takes 5,120 steps, and so goes round the five elements 1,024 times.
// CHECK: {{^}}10240{{$}}

#version 450
layout(binding = 0) readonly buffer Ring { uint ring[]; };
layout(binding = 1) buffer Out { uint result; };

#define TIMES4(step) step step step step
#define TIMES1024(step) TIMES4(TIMES4(TIMES4(TIMES4(TIMES4(step)))))

void main() {
  uint at = 0, sum = 0;
  TIMES1024(TIMES4(at = ring[at + 1]; sum += at;) at = ring[at + 1]; sum += at;)
  result = sum;
}
