; A failed assertion, a wild function pointer and too deep a recursion stop the
; launch.

; DEFINE: %{run} = coral run %s --device emu --groups 1 --block 1 --bind 0=u32:0 --print 0
; RUN: %exits 1 %{run} --entry assertion | FileCheck %s --check-prefix=ASSERT
; ASSERT: (null):1: error: assertion failed
; RUN: %exits 3 %{run} --entry wild --value 1=u64:12345 | FileCheck %s --check-prefix=TRAP
; RUN: %exits 3 %{run} --entry deep --value 1=u32:1000 | FileCheck %s --check-prefix=TRAP
; TRAP: trap

; RUN: %{run} --entry deep --value 1=u32:1000 --switch recursion-stack=16384 | FileCheck %s
; RUN: %{run} --entry deep --value 1=u32:1000 --switch recursion-stack=16384 --device cpu | FileCheck %s
; CHECK: 500500

declare void @__assertfail(ptr, ptr, i32, ptr, i64)

define ptx_kernel void @assertion(ptr %out) {
  call void @__assertfail(ptr null, ptr null, i32 1, ptr null, i64 1)
  ret void
}

define ptx_kernel void @wild(ptr %out, ptr %function) {
  call void %function()
  ret void
}

define i32 @sum(i32 %n) {
  %isLast = icmp eq i32 %n, 0
  br i1 %isLast, label %last, label %more
last:
  ret i32 0
more:
  %next = sub i32 %n, 1
  %rest = call i32 @sum(i32 %next)
  %all = add i32 %rest, %n
  ret i32 %all
}

define ptx_kernel void @deep(ptr %out, i32 %n) {
  %all = call i32 @sum(i32 %n)
  store i32 %all, ptr %out
  ret void
}
