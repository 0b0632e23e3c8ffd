; RUN: coral compile %s --target sm_90 --emit llvm -O0 | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

%Arguments = type { ptr, i32 }

@tile = addrspace(3) global [64 x i32] undef

; A pointer from the host is global, also inside a structure, which is read in
; place.
; CHECK-LABEL: define ptx_kernel void @parameters(ptr addrspace(1) noalias readonly %in, ptr byval
; CHECK-NOT: alloca
; CHECK: load ptr, ptr addrspace(101)
; CHECK: load i32, ptr addrspace(1) %in
; CHECK: store i32 %x, ptr addrspace(1)
define ptx_kernel void @parameters(ptr noalias %in, ptr byval(%Arguments) %arguments) {
  %out = load ptr, ptr %arguments
  %x = load i32, ptr %in
  store i32 %x, ptr %out
  ret void
}

; Other invocations write through `__restrict__` before a barrier.
; CHECK-LABEL: define ptx_kernel void @barrier(ptr addrspace(1) %data)
define ptx_kernel void @barrier(ptr noalias %data) {
  store i32 1, ptr %data
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; `noinline` holds, unless the function depends on its invocation.
; CHECK-LABEL: define ptx_kernel void @calls(
; CHECK: call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; CHECK: call i32 @square(
; CHECK: store i32 %y, ptr addrspace(3) @tile
define ptx_kernel void @calls() {
  %x = call i32 @thread()
  %y = call i32 @square(i32 %x)
  store i32 %y, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  ret void
}

define i32 @thread() noinline {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %x
}

define i32 @square(i32 %x) noinline {
  %y = mul i32 %x, %x
  ret i32 %y
}
