; Inline PTX, and intrinsics that stand for one instruction, on every target.

; DEFINE: %{run} = coral run %s --groups 1 --block 1 --bind 0=u32:4294967295,2,0,0,0,0,0 --print 0
; RUN: %{run} --device emu | FileCheck %s --match-full-lines
; RUN: %{run} --device cpu | FileCheck %s --match-full-lines
; CHECK: 1 1 131071 15 3 1333788671 2

; RUN: sed 's/addc.u32/addq.u32/' %s | not coral compile - --language llvm --target cpu -o %t 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: in 'k': in the inline PTX 'addq.u32 $0, 0, 0;': 'addq.u32' is not supported

target triple = "nvptx64-nvidia-cuda"

@cell = internal addrspace(3) global i32 undef

define ptx_kernel void @k(ptr %data) {
  %a = load i32, ptr %data
  %b = call i32 asm sideeffect "ld.u32 $0, [$1+$2];", "=r,l,n,~{memory}"(ptr %data, i32 4)

  ; The carry lives on from one statement to the next.
  %low = call i32 asm sideeffect "add.cc.u32 $0, $1, $2;", "=r,r,r"(i32 %a, i32 %b)
  %high = call i32 asm sideeffect "addc.u32 $0, 0, 0;", "=r"()
  %packed = call i32 asm "{ .reg .b16 x, y; mov.b32 {x, _}, $1; mov.b16 y, 1; mov.b32 $0, {x, y}; }", "=r,r"(i32 %a)

  ; A loop with a label, two results and tied operands: 5 + 4 + 3 + 2 + 1.
  %pair = call { i32, i32 } asm "{ .reg .pred p; again${:uid}: add.u32 $0, $0, $1; sub.u32 $1, $1, 1; setp.ne.u32 p, $1, 0; @p bra again${:uid}; }", "=r,=r,0,1"(i32 0, i32 5)
  %sum = extractvalue { i32, i32 } %pair, 0

  ; Shared memory by a 32-bit address, as CUTLASS and Triton reach it.
  %short = call i32 asm "{ .reg .u64 t; cvta.to.shared.u64 t, $1; cvt.u32.u64 $0, t; }", "=r,l"(ptr addrspacecast (ptr addrspace(3) @cell to ptr))
  call void asm sideeffect "st.shared.u32 [$0], 3;", "r,~{memory}"(i32 %short)
  %three = load i32, ptr addrspace(3) @cell

  %down = call float @llvm.nvvm.ui2f.rz(i32 %a)
  %bits = bitcast float %down to i32
  %top = call i32 @llvm.nvvm.mulhi.ui(i32 %a, i32 %three)

  %1 = insertelement <7 x i32> poison, i32 %low, i32 0
  %2 = insertelement <7 x i32> %1, i32 %high, i32 1
  %3 = insertelement <7 x i32> %2, i32 %packed, i32 2
  %4 = insertelement <7 x i32> %3, i32 %sum, i32 3
  %5 = insertelement <7 x i32> %4, i32 %three, i32 4
  %6 = insertelement <7 x i32> %5, i32 %bits, i32 5
  %7 = insertelement <7 x i32> %6, i32 %top, i32 6
  store <7 x i32> %7, ptr %data, align 4
  ret void
}
