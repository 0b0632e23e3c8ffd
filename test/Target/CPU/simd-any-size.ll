; The launch chooses the size of the workgroup, so rows end in partial gangs.
; The loop can be entered in two places.
; DEFINE: %{block} =
; DEFINE: %{run} = coral run %s --device cpu --groups 1 --block %{block} --bind 0=zeros:512
; DEFINE: %{check} = %{run} --entry mirror -O0 --save 0=%t.want \
; DEFINE:   && %{run} --entry mirror --save 0=%t.got && cmp %t.want %t.got \
; DEFINE:   && %{run} --entry total -O0 --save 0=%t.want \
; DEFINE:   && %{run} --entry total --save 0=%t.got && cmp %t.want %t.got
; REDEFINE: %{block} = 37,3
; RUN: %{check}
; REDEFINE: %{block} = 1,100
; RUN: %{check}
; REDEFINE: %{block} = 3,2
; RUN: %{run} --entry mirror --print 0 | FileCheck %s --check-prefix=MIRROR
; MIRROR: {{^}}173 109 141 157 109 189 0 0
; RUN: %{run} --entry total --print 0 | FileCheck %s --check-prefix=TOTAL
; TOTAL: {{^}}15 15 15 15 15 15 0 0

; RUN: coral compile %s --target cpu --switch processor=x86-64-v3 --switch print-simd -o %t.so \
; RUN:   2>&1 | FileCheck %s
; CHECK: "name": "mirror"
; CHECK: "schedule": "phases"
; CHECK-NEXT: "width": 16
; CHECK: "name": "total"
; CHECK: "schedule": "run"
; CHECK-NEXT: "width": 32

@tile = internal addrspace(3) global [128 x i32] undef

define internal i32 @index() alwaysinline {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %columns = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %row = mul i32 %y, %columns
  %i = add i32 %row, %x
  ret i32 %i
}

define ptx_kernel void @mirror(ptr addrspace(1) %out) {
entry:
  %i = call i32 @index()
  %odd = trunc i32 %i to i1
  br i1 %odd, label %add, label %double
add:
  %a = phi i32 [%i, %entry], [%doubled, %double]
  %added = add i32 %a, 3
  %enough = icmp ugt i32 %added, 99
  br i1 %enough, label %done, label %double
double:
  %d = phi i32 [%i, %entry], [%added, %add]
  %doubled = shl i32 %d, 1
  br label %add
done:
  %own = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %i
  store i32 %added, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %columns = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %rows = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %count = mul i32 %columns, %rows
  %back = xor i32 %i, -1
  %j = add i32 %count, %back
  %other = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %j
  %value = load i32, ptr addrspace(3) %other
  %word = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %value, ptr addrspace(1) %word
  ret void
}

define ptx_kernel void @total(ptr addrspace(1) %out) {
  %i = call i32 @index()
  %sum = call i32 @llvm.nvvm.redux.sync.add(i32 %i, i32 -1)
  %word = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %sum, ptr addrspace(1) %word
  ret void
}
