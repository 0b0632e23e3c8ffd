// Counts the steps from first + i down to 1, up to a limit.

export fn collatz(counts: [*]addrspace(.global) u32, first: u64, n: u32) callconv(.kernel) void {
    const i = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    if (i >= n) return;
    var value = first + i;
    var count: u32 = 0;
    while (value != 1 and count < 1000) : (count += 1)
        value = if (value % 2 == 0) value / 2 else 3 * value + 1;
    counts[i] = count;
}
