// Finds the least nonce whose SHA-256 digest, after a header of 76 bytes, starts with a word
// below `target`. The hash is the standard library's.

const Sha256 = @import("std").crypto.hash.sha2.Sha256;
const mem = @import("std").mem;

export fn search(header: *const [76]u8, target: u32, found: *u32) callconv(.kernel) void {
    const nonce = @workGroupId(0) * @workGroupSize(0) + @workItemId(0);
    var message: [80]u8 = undefined;
    message[0..76].* = header.*;
    mem.writeInt(u32, message[76..], nonce, .little);
    var digest: [Sha256.digest_length]u8 = undefined;
    Sha256.hash(&message, &digest, .{});
    if (mem.readInt(u32, digest[0..4], .big) < target)
        _ = @atomicRmw(u32, found, .Min, nonce, .monotonic);
}
