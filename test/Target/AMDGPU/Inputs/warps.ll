; Each kernel has 96 invocations, and writes 96 words.

@cells = internal addrspace(3) global [96 x i32] undef

; In each of three rounds the odd warp and the even ones meet at different calls.
; Every cell starts as t, and each round adds the one 32 places on.
define ptx_kernel void @sides(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %mine = getelementptr i32, ptr addrspace(3) @cells, i32 %t
  %on = add i32 %t, 32
  %u = urem i32 %on, 96
  %theirs = getelementptr i32, ptr addrspace(3) @cells, i32 %u
  %bit = and i32 %t, 32
  %isOdd = icmp ne i32 %bit, 0
  br label %loop
loop:
  %round = phi i32 [0, %entry], [%next, %join]
  %x = phi i32 [%t, %entry], [%sum, %join]
  br i1 %isOdd, label %odd, label %even
odd:
  store volatile i32 %x, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %a = load volatile i32, ptr addrspace(3) %theirs
  br label %join
even:
  store i32 %x, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %b = load i32, ptr addrspace(3) %theirs
  br label %join
join:
  %y = phi i32 [%a, %odd], [%b, %even]
  %sum = add i32 %x, %y
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; The even lanes leave a value and end; the others wait, and read it.
define ptx_kernel void @leavers(ptr addrspace(1) %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %other = xor i32 %t, 1
  %bit = and i32 %t, 1
  %stays = icmp ne i32 %bit, 0
  br i1 %stays, label %wait, label %leave
wait:
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %theirs = getelementptr i32, ptr addrspace(3) @cells, i32 %other
  %x = load i32, ptr addrspace(3) %theirs
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to
  ret void
leave:
  %mine = getelementptr i32, ptr addrspace(3) @cells, i32 %t
  %y = mul i32 %t, 7
  store i32 %y, ptr addrspace(3) %mine
  ret void
}

; A lane that only ends needs no loop.
define ptx_kernel void @guarded(ptr addrspace(1) %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %stays = icmp ult i32 %t, 80
  br i1 %stays, label %work, label %leave
work:
  %mine = getelementptr i32, ptr addrspace(3) @cells, i32 %t
  store i32 %t, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %other = sub i32 79, %t
  %theirs = getelementptr i32, ptr addrspace(3) @cells, i32 %other
  %x = load i32, ptr addrspace(3) %theirs
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %x, ptr addrspace(1) %to
  br label %leave
leave:
  ret void
}

; Each warp votes, shuffles and adds on its own, the last two with gaps.
define ptx_kernel void @lanes(ptr addrspace(1) %out) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %rest = urem i32 %t, 3
  %isIn = icmp ne i32 %rest, 0
  %members = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %isIn)
  %down = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %t, i32 5, i32 31)
  %up = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %down, i32 2, i32 6144)
  %first = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %up, i32 33, i32 31)
  %below = call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  %before = and i32 %members, %below
  %both = mul i32 %up, %first
  %x = add i32 %both, %before
  br i1 %isIn, label %some, label %done
some:
  %total = call i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 %members)
  %across = call i32 @llvm.nvvm.redux.sync.umax(i32 %t, i32 %members)
  %y = xor i32 %total, %across
  br label %done
done:
  %z = phi i32 [%x, %0], [%y, %some]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %z, ptr addrspace(1) %to
  ret void
}
