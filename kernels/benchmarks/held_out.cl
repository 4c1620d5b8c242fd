// Kernels that the driver was not tuned on. Once it is, they belong in applications.cl.

kernel void held_out_life(global uchar* next, global const uchar* cells, int side) {
  int x = get_global_id(0), y = get_global_id(1), alive = 0;
  for (int j = -1; j <= 1; ++j) {
    for (int i = -1; i <= 1; ++i) {
      if (i != 0 || j != 0) alive += cells[(y + j + side) % side * side + (x + i + side) % side] & 1;
    }
  }
  next[y * side + x] = alive == 3 || (alive == 2 && (cells[y * side + x] & 1));
}

kernel void held_out_median(global float* out, global const float* in, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) {
    out[y * side + x] = in[y * side + x];
    return;
  }
  float window[9];
  for (int i = 0; i < 9; ++i) window[i] = in[(y + i / 3 - 1) * side + x + i % 3 - 1];
  for (int i = 0; i < 5; ++i) {
    for (int j = i + 1; j < 9; ++j) {
      float least = fmin(window[i], window[j]);
      window[j] = fmax(window[i], window[j]);
      window[i] = least;
    }
  }
  out[y * side + x] = window[4];
}

kernel void held_out_softmax(global float* out, global const float* in, local float* sums) {
  int lane = get_local_id(0), size = get_local_size(0), row = get_group_id(0) * 4 * size;
  float sum = 0;
  for (int i = lane; i < 4 * size; i += size) sum += exp(in[row + i]);
  sums[lane] = sum;
  for (int step = size / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) sums[lane] += sums[lane + step];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = lane; i < 4 * size; i += size) out[row + i] = exp(in[row + i]) / sums[0];
}

kernel void held_out_search(global uint* leaves, global const float* keys, global const float* tree, int nodes) {
  float key = keys[get_global_id(0)];
  int node = 1;
  while (node < nodes) node = 2 * node + (key > tree[node]);
  leaves[get_global_id(0)] = node - nodes;
}

kernel void held_out_spheres(global float* shades, constant float4* spheres, int count) {
  float2 at = (float2)(get_global_id(0), get_global_id(1)) / get_global_size(0);
  float3 origin = (float3)(0.5f, 0.5f, -2), ray = normalize((float3)(at, 0) - origin);
  float nearest = INFINITY, shade = 0;
  for (int i = 0; i < count; ++i) {
    float3 offset = spheres[i].xyz - origin;
    float along = dot(offset, ray), radius = 0.15f * spheres[i].w;
    float inside = radius * radius - dot(offset, offset) + along * along;
    if (inside < 0) continue;
    float hit = along - sqrt(inside);
    if (hit < nearest) {
      nearest = hit;
      shade = fmax(0.1f, dot(normalize(hit * ray - offset), (float3)(0.6f, 0, -0.8f)));
    }
  }
  shades[get_global_id(1) * get_global_size(0) + get_global_id(0)] = shade;
}

kernel void held_out_crc(global uint* sums, global const uchar* messages, int length) {
  uint crc = ~0u;
  for (int i = 0; i < length; ++i) {
    crc ^= messages[get_global_id(0) * length + i];
    for (int bit = 0; bit < 8; ++bit) crc = crc & 1 ? crc >> 1 ^ 0xedb88320u : crc >> 1;
  }
  sums[get_global_id(0)] = ~crc;
}

kernel void held_out_fir(global float* out, global const float* signal, constant float* taps, int count) {
  size_t i = get_global_id(0);
  float sum = 0;
  for (int tap = 0; tap < count; ++tap) sum += taps[tap] * signal[i + tap];
  out[i] = sum;
}

kernel void held_out_yuv(global uchar4* pixels, global const uchar* luma, global const uchar2* chroma, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  float level = 1.164f * (luma[y * width + x] - 16);
  float2 uv = convert_float2(chroma[y / 2 * (width / 2) + x / 2]) - 128;
  pixels[y * width + x] = convert_uchar4_sat_rte(
      (float4)(level + 1.596f * uv.y, level - 0.392f * uv.x - 0.813f * uv.y, level + 2.017f * uv.x, 255));
}

kernel void held_out_collatz(global uint* lengths) {
  uint steps = 0;
  for (ulong n = get_global_id(0) + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  lengths[get_global_id(0)] = steps;
}

kernel void held_out_bilateral(global float* out, global const float* in, int side, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  float centre = in[y * side + x], sum = 0, total = 0;
  for (int j = max(y - radius, 0); j <= min(y + radius, side - 1); ++j) {
    for (int i = max(x - radius, 0); i <= min(x + radius, side - 1); ++i) {
      float value = in[j * side + i];
      float weight = exp(-0.1f * ((i - x) * (i - x) + (j - y) * (j - y)) - 8 * (value - centre) * (value - centre));
      sum += weight * value;
      total += weight;
    }
  }
  out[y * side + x] = sum / total;
}
