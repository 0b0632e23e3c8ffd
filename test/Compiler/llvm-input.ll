; RUN: coral compile %s --target sm_90 --emit llvm -O0 -o - \
; RUN:   | FileCheck %s --check-prefixes=CHECK,AUTO --implicit-check-not=contract \
; RUN:       --implicit-check-not=fast
; RUN: coral compile %s --target sm_90 --emit llvm -O0 --fma separate -o - \
; RUN:   | FileCheck %s --check-prefixes=CHECK,SEPARATE --implicit-check-not="call double"
; RUN: coral compile %s --target sm_90 --emit llvm --entry other -o - \
; RUN:   | FileCheck %s --check-prefix=ENTRY --implicit-check-not=@settle
; RUN: not coral compile %s --target sm_90 --emit llvm --entry third 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNKNOWN
; RUN: coral run %s --device cpu --entry settle --groups 1 --block 1 --bind 0=f64:0 \
; RUN:   --value 1=u32:0 --value 2=f64:3 --print 0 | FileCheck %s --check-prefix=VALUE

source_filename = "k.cu"
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @settle(
; AUTO-COUNT-2: call double @llvm.fma.f64
; SEPARATE-COUNT-2: fmul double
; VALUE: -24
define ptx_kernel void @settle(ptr %out, i32 %padding, double %x) {
  %sum = call double @llvm.fmuladd.f64(double %x, double %x, double %x)
  %product = fmul contract double %sum, %x
  %result = fsub fast double %sum, %product
  store double %result, ptr %out
  ret void
}

; ENTRY: define ptx_kernel void @other(
; UNKNOWN: there is no entry point 'third'; the source has settle, other
define ptx_kernel void @other() {
  ret void
}
