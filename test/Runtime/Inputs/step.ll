; *p = 3 * *p + 1, by way of the stack and workgroup memory.

@cells = internal addrspace(3) global [200 x i32] undef

define ptx_kernel void @step(ptr %p) "nvvm.maxntid"="256" {
  %own = alloca [300 x i32]
  %x = load i32, ptr %p
  %t = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %slot = getelementptr i32, ptr %own, i32 %t
  store volatile i32 %x, ptr %slot
  %y = load volatile i32, ptr %slot
  %place = urem i32 %x, 200
  %cell = getelementptr i32, ptr addrspace(3) @cells, i32 %place
  store volatile i32 %y, ptr addrspace(3) %cell
  %z = load volatile i32, ptr addrspace(3) %cell
  %thrice = mul i32 %z, 3
  %result = add i32 %thrice, 1
  store i32 %result, ptr %p
  ret void
}
