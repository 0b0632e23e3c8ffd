// é </script><script>document.title = "hacked"</script><img src=x onerror=alert(1)> &amp; [31m
@group(0) @binding(0) var<storage, read> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
var<workgroup> tile: array<f32, 128>;

@compute @workgroup_size(128)
fn reverse(@builtin(local_invocation_index) t: u32) {
  tile[t] = src[t * 8u];
  let x = tile[127u - t];
  dst[t] = 2.0 * x + 1.0;
}

@compute @workgroup_size(128)
fn copy(@builtin(global_invocation_id) id: vec3u) {
  dst[id.x] = src[id.x];
}
