// Optional features, each beside the plain way to do the same work. A device gets the kernels that it can build.

kernel void reduce_local(global uint* sums, global const uint* in) {
  local uint partial[256];
  const int i = get_local_id(0);
  partial[i] = in[get_global_id(0)];
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) partial[i] += partial[i + step];
  }
  if (i == 0) sums[get_group_id(0)] = partial[0];
}

#ifdef __opencl_c_subgroups
kernel void reduce_sub_groups(global uint* sums, global const uint* in) {
  local uint partial[256];
  const uint lane = get_sub_group_local_id();
  uint sum = sub_group_reduce_add(in[get_global_id(0)]);
  if (lane == 0) partial[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_id() != 0) return;
  sum = 0;
  for (uint i = lane; i < get_num_sub_groups(); i += get_sub_group_size()) sum += partial[i];
  sum = sub_group_reduce_add(sum);
  if (lane == 0) sums[get_group_id(0)] = sum;
}
#endif

#ifdef __opencl_c_work_group_collective_functions
kernel void reduce_work_group(global uint* sums, global const uint* in) {
  const uint sum = work_group_reduce_add(in[get_global_id(0)]);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}
#endif

// The map contracts, so rounding errors do not grow.
#define ITERATE(T)                                                           \
  kernel void iterate_##T##2(global float2 * out, global const float2* in) { \
    const T##2 c = convert_##T##2(in[get_global_id(0)] * -0.5f);             \
    T##2 x = 0;                                                              \
    for (int i = 0; i < 128; ++i) x = fma(x, x, c);                          \
    out[get_global_id(0)] = convert_float2(x);                               \
  }
ITERATE(float)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
ITERATE(half)
#endif

#ifdef __opencl_c_ext_fp32_global_atomic_add
kernel void scatter_float_atomics(global atomic_float* bins, global const uint* places) {
  atomic_fetch_add_explicit(&bins[places[get_global_id(0)]], 0.5f, memory_order_relaxed);
}
#endif

#ifdef __opencl_c_integer_dot_product_input_4x8bit_packed
kernel void dot_packed_bytes(global uint* out, global const uint* in, constant uint* weights) {
  uint sum = 0;
  for (int i = 0; i < 32; ++i) sum += dot_4x8packed_uu_uint(in[get_global_id(0) + i], weights[i]);
  out[get_global_id(0)] = sum;
}
#endif

#ifdef cl_khr_extended_bit_ops
kernel void reverse_bits(global uint* out, global const uint* in) {
  out[get_global_id(0)] = bitfield_extract_unsigned(bit_reverse(in[get_global_id(0)]), 3, 20);
}
#endif

// This one is also timed from SPIR-V, on shared virtual memory, in C++ and with a smaller last group.
kernel void hash(global uint* out, global const uint* in) {
  uint x = in[get_global_id(0)];
  for (int round = 0; round < 16; ++round) x = (x ^ x >> 15) * 0x2c1b3c6d;
  out[get_global_id(0)] = x;
}

#if defined(__opencl_c_generic_address_space) && defined(__opencl_c_program_scope_global_variables)
global uint multiplier = 0x2c1b3c6d;
void mix_in_place(uint* x) { *x = (*x ^ *x >> 15) * multiplier; }

kernel void hash_generic_and_global(global uint* out, global const uint* in) {
  uint x = in[get_global_id(0)];
  for (int round = 0; round < 15; ++round) mix_in_place(&x);
  out[get_global_id(0)] = x;
  mix_in_place(&out[get_global_id(0)]);
}
#endif

#if defined(cl_khr_subgroup_ballot) && defined(cl_khr_subgroup_shuffle) && defined(cl_khr_subgroup_rotate)
kernel void exchange_lanes(global uint* out, global const uint* in) {
  // Nothing here depends on the size of a sub-group, which differs between platforms.
  const uint x = in[get_global_id(0)];
  out[get_global_id(0)] = sub_group_shuffle_xor(x, 1) + sub_group_clustered_rotate(x, 1, 4) +
                          sub_group_ballot_bit_extract(sub_group_ballot(x & 1), get_sub_group_local_id() ^ 2);
}
#endif

int2 position(void) { return (int2)((int)get_global_id(0), (int)get_global_id(1)); }

// This one is timed on plain, sRGB and buffer-backed images.
kernel void read_pixels(global float* out, read_only image2d_t in) {
  const float4 colour = read_imagef(in, position());
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = colour.x + colour.y + colour.z;
}

#ifdef cl_khr_depth_images
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
kernel void read_depths(global float* out, read_only image2d_depth_t in) {
  const int2 at = position();
  out[at.y * get_global_size(0) + at.x] = read_imagef(in, nearest, at);
}
#endif

#ifdef __opencl_c_read_write_images
kernel void invert_in_place(read_write image2d_t image) {
  const int2 at = position();
  write_imagef(image, at, 1 - read_imagef(image, at));
}
#endif
