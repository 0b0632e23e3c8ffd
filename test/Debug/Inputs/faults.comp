#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint data[]; };
layout(binding = 1) buffer Counters { uint counters[]; };
shared uint tile[64];
shared uint total;
shared bool isLast;
struct Pair { uint a, b; };

void main() {
  uint t = gl_LocalInvocationIndex, i = gl_GlobalInvocationID.x;
//--- fence-for-a-barrier
  tile[t] = i; // data-race
  memoryBarrierShared();
  barrier(); // repair
  data[i] = tile[t / 2u]; // data-race
//--- clear-and-count
  if (t == 0u) total = 0u; // data-race
  barrier(); // repair
  atomicAdd(total, 1u); // data-race
//--- plain-read-of-a-count
  if (t == 0u) total = 0u;
  barrier();
  atomicAdd(total, 1u); // data-race
  barrier(); // repair
  data[i] = total; // data-race
//--- last-workgroup-without-a-fence
  data[i] = i; // data-race
  memoryBarrierBuffer(); // repair
  barrier();
  if (t == 0u) isLast = atomicAdd(counters[0], 1u) == gl_NumWorkGroups.x - 1u;
  barrier();
  memoryBarrierBuffer();
  if (isLast) data[128u + t] = data[t] + data[64u + t]; // data-race
//--- write-after-the-signal
  if (i == 0u) {
    data[0] = 1u; // repair
    memoryBarrierBuffer();
    atomicExchange(counters[0], 1u);
    data[0] = 1u; // fault data-race
  }
  if (i == 64u && atomicOr(counters[0], 0u) == 1u) {
    memoryBarrierBuffer();
    data[1] = data[0]; // data-race
  }
//--- flag-of-the-workgroup
  if (t == 0u) isLast = false;
  barrier();
  if (data[i] == 0u) isLast = true; // fault data-race
  if (data[i] == 0u && t == 9u) isLast = true; // repair
//--- length-of-a-buffer
  if (t <= uint(counters.length())) data[i] = counters[t]; // fault out-of-range
  if (t < uint(counters.length())) data[i] = counters[t]; // repair
//--- switch-without-a-default
  uint weight;
  switch (t % 3u) {
    case 0u: weight = 1u; break;
    case 1u: weight = 4u; break;
    default: weight = 9u; // repair
  }
  data[i] = weight; // unwritten-read
//--- shared-past-the-end
  tile[t + 1u] = i; // fault out-of-range
  tile[t] = i; // repair
//--- half-a-tile
  if (t < 32u) tile[t] = i; // fault
  tile[t] = i; // repair
  barrier();
  data[i] = tile[63u - t]; // unwritten-read
//--- only-the-first-workgroup-writes
  if (i == 0u) total = 3u; // fault
  if (t == 0u) total = 3u; // repair
  barrier();
  data[i] = total; // unwritten-read
//--- count-without-a-clear
  if (t == 0u) total = 0u; // repair
  barrier();
  atomicAdd(total, t); // unwritten-read
  barrier();
  data[i] = total;
//--- through-workgroup-memory
  if (t < 48u) tile[t] = i;
  barrier();
  if (t < 32u) tile[t] += tile[t + 32u]; // unwritten-read
  barrier();
  data[i] = tile[t % 32u]; // fault
  data[i] = tile[t % 16u]; // repair
//--- accumulator
  float sum; // fault
  float sum = 0.0; // repair
  for (uint k = 0u; k < t; ++k)
    sum += float(k); // unwritten-read
  data[i] = t > 0u ? uint(sum) : 0u;
//--- branch
  bool found; // fault
  bool found = false; // repair
  if (t == 5u) found = true;
  if (found) // unwritten-read
    data[i] = 1u;
//--- selector
  uint kind; // fault
  uint kind = 0u; // repair
  if (t == 5u) kind = 1u;
  switch (kind) { // unwritten-read
    case 1u: data[i] = 1u;
  }
//--- private-array
  uint own[8];
  for (uint k = 0u; k < 7u; ++k) own[k] = k;
  data[i] = own[t % 8u]; // fault unwritten-read
  data[i] = own[t % 7u]; // repair
//--- copy-of-half-a-structure
  Pair first;
  first.a = i;
  Pair second = first; // unwritten-read
  data[i] = second.b; // fault
  data[i] = second.a; // repair
//--- index
  uint at;
  if (t > 0u) at = t;
  else at = 0u; // repair
  data[i] = counters[at % 16u]; // unwritten-read
//--- broadcast-from-another-lane
  uint base;
  if (subgroupElect()) base = atomicAdd(counters[0], 32u);
  data[i] = subgroupBroadcast(base, 1u); // fault unwritten-read
  data[i] = subgroupBroadcastFirst(base); // repair
//---
}
