; RUN: coral-sass-opt %s --passes 'function(coral-enumerate-guards)' | FileCheck %s

@keys = addrspace(3) global [1024 x i32] undef

; With t below 512, 2t - (t & 7) + 8 reaches 1023, which ranges alone do not show.
; CHECK-LABEL: @fits
; CHECK: insertelement <1 x i1> poison, i1 true
define <1 x i32> @fits() {
  %t = call range(i32 0, 512) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %twice = shl i32 %t, 1
  %low = and i32 %t, 7
  %first = sub i32 %twice, %low
  %index = add i32 %first, 8
  %inside = icmp ult i32 %index, 1024
  %mask = insertelement <1 x i1> poison, i1 %inside, i64 0
  %at = getelementptr i32, ptr addrspace(3) @keys, i32 %index
  %key = call <1 x i32> @llvm.masked.load(ptr addrspace(3) align 4 %at, <1 x i1> %mask, <1 x i32> zeroinitializer)
  ret <1 x i32> %key
}

; CHECK-LABEL: @one_case_too_far
; CHECK: insertelement <1 x i1> poison, i1 %inside
define <1 x i32> @one_case_too_far() {
  %t = call range(i32 0, 512) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %twice = shl i32 %t, 1
  %low = and i32 %t, 7
  %first = sub i32 %twice, %low
  %index = add i32 %first, 9
  %inside = icmp ult i32 %index, 1024
  %mask = insertelement <1 x i1> poison, i1 %inside, i64 0
  %at = getelementptr i32, ptr addrspace(3) @keys, i32 %index
  %key = call <1 x i32> @llvm.masked.load(ptr addrspace(3) align 4 %at, <1 x i1> %mask, <1 x i32> zeroinitializer)
  ret <1 x i32> %key
}
