__constant uint weights[4] = {3, 5, 7, 11};

float norm(const float4 *point) { return length(*point); }

// A sum for each workgroup, in memory that the launch sizes.
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
reduce(__global const float4 *points, __constant float *scale, __global float *sums,
       __global uint *counts, __local float *scratch) {
  __local uint bins[4];
  size_t t = get_local_id(0);
  if (t < 4)
    bins[t] = 0;
  float4 point = clamp(points[get_global_id(0)], -0.9f, 0.9f);
  scratch[t] = norm(&point) * scale[t % 2] + dot(exp(point).xy, point.zw);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[convert_uchar_sat(point.x * 4)], weights[t % 4]);
  for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    if (t < stride)
      scratch[t] += scratch[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t < 4)
    atomic_add(&counts[t], bins[t]);
  if (t == 0)
    sums[get_group_id(0)] = scratch[0];
}

__kernel void integers(__global const int *in, __global int *out) {
  size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  int4 x = vload4(i, in);
  uint4 u = as_uint4(x);
  vstore4((int4)(mul_hi(x.x, x.y), mul_hi(u.x, u.y), max(x.z, x.w), max(u.z, u.w)), 2 * i, out);
  vstore4((int4)(rotate(x.x, 5), add_sat(x.y, x.z), convert_ushort_sat(x.w >> 14),
                 select(x, -x, x < 0).x + any(x < 0)), 2 * i + 1, out);
}
