kernel void print(global float4 *x) {
  int t = get_global_id(0);
  printf("%d: %.1v4hlf %v2hhx %s\n", t, x[t], (uchar2)(250, t), "end");
  printf("%f %ld\n", x[t].y, -1L << 40);
}
