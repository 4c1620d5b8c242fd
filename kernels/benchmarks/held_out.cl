// Kernels that the driver was not tuned on. Once it is, they belong in applications.cl.

kernel void held_out_gelu(global float* out, global const float* in, global const float* bias, int width) {
  int i = get_global_id(0);
  float x = 6 * in[i] - 3 + bias[i % width];
  out[i] = 0.5f * x * (1 + erf(x * M_SQRT1_2_F));
}

kernel void held_out_layer_norm(global float* out, global const float* in) {
  local float2 moments[128];
  int lane = get_local_id(0), row = get_group_id(0) * 512;
  float4 x = vload4(lane, in + row);
  moments[lane] = (float2)(x.x + x.y + x.z + x.w, dot(x, x));
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 64; step > 0; step >>= 1) {
    if (lane < step) moments[lane] += moments[lane + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  float mean = moments[0].x / 512, variance = moments[0].y / 512 - mean * mean;
  vstore4((x - mean) * rsqrt(variance + 1e-5f), lane, out + row);
}

kernel void held_out_heat_3d(global float* out, global const float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), at = (z * n + y) * n + x;
  bool isInner = x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1;
  float value = in[at];
  if (isInner)
    value += 0.1f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n] - 6 * value);
  out[at] = value;
}

kernel void held_out_counter_random(global uint2* out, uint key) {
  uint2 state = (uint2)(get_global_id(0), 0);
  for (int round = 0; round < 10; ++round, key += 0x9e3779b9) {
    state = (uint2)(mul_hi(state.x, 0xd256d193u) ^ key ^ state.y, state.x * 0xd256d193u);
  }
  out[get_global_id(0)] = state;
}

kernel void held_out_block_match(global uint* best, global const uchar* now, global const uchar* before, int width) {
  int x = 8 * get_global_id(0), y = 8 * get_global_id(1);
  uint least = UINT_MAX;
  for (int shift = 0; shift < 8; ++shift) {
    uint cost = 0;
    for (int j = 0; j < 8; ++j) {
      for (int i = 0; i < 8; ++i)
        cost += abs_diff(now[(y + j) * width + x + i], before[(y + j) * width + x + i + shift]);
    }
    least = min(least, cost << 3 | shift);
  }
  best[get_global_id(1) * get_global_size(0) + get_global_id(0)] = least;
}

kernel void held_out_lennard_jones(global float* energy, global const float4* atoms, global const uint* neighbours,
                                   int count) {
  int i = get_global_id(0), n = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < count; ++k) {
    float3 d = atoms[neighbours[k * n + i]].xyz - atoms[i].xyz;
    float square = dot(d, d) + 0.5f;
    if (square < 1.5f) {
      float sixth = 1 / (square * square * square);
      sum += 4 * sixth * (sixth - 1);
    }
  }
  energy[i] = sum;
}

kernel void held_out_haversine(global float* distances, global const float2* places) {
  double2 place = convert_double2(places[get_global_id(0)]);
  double north = sin((place.x - 0.9) / 2), east = sin((place.y - 0.2) / 2);
  double h = north * north + cos(0.9) * cos(place.x) * east * east;
  distances[get_global_id(0)] = 12742 * atan2(sqrt(h), sqrt(1 - h));
}

kernel void held_out_matrix_vector(global float* y, global const float* matrix, global const float* x, int columns) {
  int row = get_global_id(0), rows = get_global_size(0);
  float sum = 0;
  for (int column = 0; column < columns; ++column) sum += matrix[column * rows + row] * x[column];
  y[row] = sum;
}

kernel void held_out_edit_distance(global uint* distances, global const uchar* words, constant uchar* query) {
  global const uchar* word = words + 12 * get_global_id(0);
  uint row[13];
  for (int j = 0; j <= 12; ++j) row[j] = j;
  for (int i = 1; i <= 12; ++i) {
    uint diagonal = row[0]++;
    for (int j = 1; j <= 12; ++j) {
      uint above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, diagonal + ((word[i - 1] ^ query[j - 1]) % 4 != 0));
      diagonal = above;
    }
  }
  distances[get_global_id(0)] = row[12];
}

kernel void held_out_tone_map(write_only image2d_t out, read_only image2d_t in, float exposure) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 light = exposure * read_imagef(in, sampler, (convert_float2(at) + 100.5f) / get_image_width(in));
  write_imagef(out, at, (float4)(pow(light.xyz / (1 + light.xyz), 1 / 2.2f), 1));
}
