// Kernels in the styles that applications use. benchmark/kernel_suite.cpp gives each its arguments and range.

// Streaming.

kernel void saxpy(global float* y, global const float* x, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

kernel void triad4(global float4* a, global const float4* b, global const float4* c, float s) {
  size_t i = get_global_id(0);
  a[i] = b[i] + s * c[i];
}

// Reductions, scans and sorts.

kernel void reduce_tree(global float* out, global const float* in, local float* partial) {
  uint l = get_local_id(0);
  uint i = get_group_id(0) * get_local_size(0) * 2 + l;
  partial[l] = in[i] + in[i + get_local_size(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
    if (l < s) partial[l] += partial[l + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (l == 0) out[get_group_id(0)] = partial[0];
}

kernel void dot_strided(global float* out, global const float* a, global const float* b, int n) {
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  out[get_global_id(0)] = sum;
}

kernel void scan_group(global uint* out, global const uint* in) {
  local uint buffer[2][256];
  int l = get_local_id(0), from = 0;
  buffer[0][l] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < 256; step <<= 1) {
    buffer[1 - from][l] = l >= step ? buffer[from][l] + buffer[from][l - step] : buffer[from][l];
    from = 1 - from;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = buffer[from][l];
}

kernel void bitonic_sort(global uint* out, global const uint* in, local uint* keys) {
  uint l = get_local_id(0), n = get_local_size(0);
  keys[l] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint size = 2; size <= n; size <<= 1) {
    for (uint stride = size >> 1; stride > 0; stride >>= 1) {
      uint mine = keys[l], other = keys[l ^ stride];
      bool keepsSmaller = ((l & size) == 0) == ((l & stride) == 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      keys[l] = keepsSmaller ? min(mine, other) : max(mine, other);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[l];
}

// Matrices.

kernel void matmul_plain(global float* c, global const float* a, global const float* b, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

kernel void matmul_tiled(global float* c, global const float* a, global const float* b, int n) {
  local float tileA[16][16], tileB[16][16];
  int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    tileA[y][x] = a[row * n + t + x];
    tileB[y][x] = b[(t + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += tileA[y][k] * tileB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void transpose(global float* out, global const float* in, int n) {
  local float tile[16][17];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = in[get_global_id(1) * n + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * n + get_group_id(1) * 16 + x] = tile[x][y];
}

kernel void sparse_rows(global float* y, global const float* values, global const int* columns,
                        global const int* lengths, global const float* x) {
  int row = get_global_id(0);
  float sum = 0;
  for (int j = row * 16; j < row * 16 + lengths[row]; ++j) sum += values[j] * x[columns[j]];
  y[row] = sum;
}

// Stencils.

kernel void jacobi(global float* out, global const float* in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * width + x] = 0.25f * (in[y * width + max(x - 1, 0)] + in[y * width + min(x + 1, width - 1)] +
                                in[max(y - 1, 0) * width + x] + in[min(y + 1, height - 1) * width + x]);
}

kernel void convolve(global float* out, global const float* in, constant float* weights, int width, int height,
                     int radius) {
  int x = get_global_id(0), y = get_global_id(1), tap = 0;
  float sum = 0;
  for (int j = -radius; j <= radius; ++j) {
    for (int i = -radius; i <= radius; ++i) {
      sum += weights[tap++] * in[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
    }
  }
  out[y * width + x] = sum;
}

// Particles, clustering and escape times.

kernel void nbody(global float4* acceleration, global const float4* bodies, int n) {
  float4 self = bodies[get_global_id(0)], sum = 0;
  for (int j = 0; j < n; ++j) {
    float4 d = bodies[j] - self;
    d.w = 0;
    float inverse = rsqrt(dot(d, d) + 0.01f);
    sum += d * (bodies[j].w * inverse * inverse * inverse);
  }
  acceleration[get_global_id(0)] = sum;
}

kernel void integrate(global float4* position, global float4* velocity, float dt) {
  int i = get_global_id(0);
  float4 p = position[i], v = velocity[i];
  v.xyz -= normalize(p.xyz) * dt;
  p += v * dt;
  if (p.y < 0) v.y = -v.y;
  position[i] = p;
  velocity[i] = v;
}

kernel void kmeans_assign(global int* label, global const float* points, constant float* centres, int n, int k,
                          int features) {
  int i = get_global_id(0), best = 0;
  float nearest = FLT_MAX;
  for (int c = 0; c < k; ++c) {
    float distance = 0;
    for (int f = 0; f < features; ++f) {
      float d = points[f * n + i] - centres[c * features + f];
      distance += d * d;
    }
    if (distance < nearest) {
      nearest = distance;
      best = c;
    }
  }
  label[i] = best;
}

kernel void mandelbrot(global int* out, int width, int limit) {
  float cx = get_global_id(0) * 3.0f / width - 2, cy = get_global_id(1) * 3.0f / width - 1.5f, x = 0, y = 0;
  int i = 0;
  while (i < limit && x * x + y * y < 4) {
    float t = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = t;
    ++i;
  }
  out[get_global_id(1) * width + get_global_id(0)] = i;
}

// Transcendentals.

float normal_cdf(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k *
               (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global float* call, global const float* price, global const float* years) {
  int i = get_global_id(0);
  float s = 5 + 25 * price[i], t = 0.25f + 10 * years[i], v = 0.3f * sqrt(t);
  float d1 = (log(s / 20) + 0.065f * t) / v;
  call[i] = s * normal_cdf(d1) - 20 * exp(-0.02f * t) * normal_cdf(d1 - v);
}

kernel void waves_float(global float* out, global const float* in) {
  float x = in[get_global_id(0)];
  out[get_global_id(0)] = sin(20 * x) * cos(7 * x) + pow(x + 0.5f, 2.4f) + tanh(x) + atan2(x, 0.3f);
}

kernel void waves_double(global float* out, global const float* in) {
  double x = in[get_global_id(0)];
  out[get_global_id(0)] = sin(20 * x) * exp(-x) + log(x + 1.5) * sqrt(x);
}

kernel void fft_pass(global float2* out, global const float2* in, int p) {
  int i = get_global_id(0), k = i & (p - 1), j = (i << 1) - k;
  float2 a = in[i], b = in[i + get_global_size(0)];
  float c, s = sincos(-M_PI_F * k / p, &c);
  b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
  out[j] = a + b;
  out[j + p] = a - b;
}

// Integers.

kernel void sha1_block(global uint* digest, global const uint* seeds) {
  uint w[16], a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
  for (int t = 0; t < 16; ++t) w[t] = seeds[get_global_id(0)] + t;
#pragma unroll
  for (int t = 0; t < 80; ++t) {
    if (t >= 16) w[t & 15] = rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 1U);
    uint f = t < 20   ? bitselect(d, c, b) + 0x5a827999
             : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1
             : t < 60 ? bitselect(b, c, b ^ d) + 0x8f1bbcdc
                      : (b ^ c ^ d) + 0xca62c1d6;
    uint next = rotate(a, 5U) + f + e + w[t & 15];
    e = d, d = c, c = rotate(b, 30U), b = a, a = next;
  }
  digest[get_global_id(0)] = a ^ b ^ c ^ d ^ e;
}

kernel void monte_carlo(global int* hits, int samples) {
  ulong state = get_global_id(0) * 0x9e3779b97f4a7c15 + 1;
  int inside = 0;
  for (int i = 0; i < samples; ++i) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    uint x = state & 0x7fff, y = state >> 49;
    inside += x * x + y * y < 1 << 30;
  }
  hits[get_global_id(0)] = inside;
}

kernel void histogram(global uint* bins, global const uchar* data, int n) {
  local uint counts[256];
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

// 8-bit pixels.

kernel void blend_pixels(global uchar4* out, global const uchar4* top, global const uchar4* bottom) {
  int i = get_global_id(0);
  float4 a = convert_float4(top[i]), b = convert_float4(bottom[i]);
  out[i] = convert_uchar4_sat(mix(b, a, a.w / 256) * 1.25f);
}

kernel void sobel(global uchar* out, global const uchar* in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  global const uchar* p = in + y * width + x;
  int gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
  int gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
  out[y * width + x] = convert_uchar_sat(abs(gx) + abs(gy));
}

// Images.

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void image_blur(write_only image2d_t out, read_only image2d_t in) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) sum += read_imagef(in, nearest, at + (int2)(x, y));
  }
  write_imagef(out, at, sum / 9);
}

kernel void image_rotate(write_only image2d_t out, read_only image2d_t in, float cosine, float sine) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = convert_float2(get_image_dim(in)) / 2, d = convert_float2(at) - centre;
  write_imagef(out, at,
               read_imagef(in, linear, centre + (float2)(d.x * cosine - d.y * sine, d.x * sine + d.y * cosine)));
}

kernel void volume_gradient(global float* out, read_only image3d_t in) {
  int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  float3 slope =
      (float3)(read_imagef(in, nearest, at + (int4)(1, 0, 0, 0)).x, read_imagef(in, nearest, at + (int4)(0, 1, 0, 0)).x,
               read_imagef(in, nearest, at + (int4)(0, 0, 1, 0)).x) -
      read_imagef(in, nearest, at).x;
  out[(at.z * get_global_size(1) + at.y) * get_global_size(0) + at.x] = sqrt(dot(slope, slope));
}

kernel void volume_rays(global float* out, read_only image3d_t in, int steps) {
  float scale = (float)get_image_width(in) / get_global_size(0), sum = 0;
  float4 at = (float4)(get_global_id(0) * scale, get_global_id(1) * scale, 0.25f, 0);
  for (int i = 0; i < steps; ++i, at += (float4)(0.125f, 0.0625f, 1, 0)) sum += read_imagef(in, linear, at).x;
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}

// Others.

kernel void life(global uchar* next, global const uchar* cells, int side) {
  int x = get_global_id(0), y = get_global_id(1), alive = 0;
  for (int j = -1; j <= 1; ++j) {
    for (int i = -1; i <= 1; ++i) {
      if (i != 0 || j != 0) alive += cells[(y + j + side) % side * side + (x + i + side) % side] & 1;
    }
  }
  next[y * side + x] = alive == 3 || (alive == 2 && (cells[y * side + x] & 1));
}

kernel void median(global float* out, global const float* in, int side) {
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

kernel void softmax(global float* out, global const float* in, local float* sums) {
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

kernel void search(global uint* leaves, global const float* keys, global const float* tree, int nodes) {
  float key = keys[get_global_id(0)];
  int node = 1;
  while (node < nodes) node = 2 * node + (key > tree[node]);
  leaves[get_global_id(0)] = node - nodes;
}

kernel void spheres(global float* shades, constant float4* spheres, int count) {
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

kernel void crc(global uint* sums, global const uchar* messages, int length) {
  uint crc = ~0u;
  for (int i = 0; i < length; ++i) {
    crc ^= messages[get_global_id(0) * length + i];
    for (int bit = 0; bit < 8; ++bit) crc = crc & 1 ? crc >> 1 ^ 0xedb88320u : crc >> 1;
  }
  sums[get_global_id(0)] = ~crc;
}

kernel void fir(global float* out, global const float* signal, constant float* taps, int count) {
  size_t i = get_global_id(0);
  float sum = 0;
  for (int tap = 0; tap < count; ++tap) sum += taps[tap] * signal[i + tap];
  out[i] = sum;
}

kernel void yuv(global uchar4* pixels, global const uchar* luma, global const uchar2* chroma, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  float level = 1.164f * (luma[y * width + x] - 16);
  float2 uv = convert_float2(chroma[y / 2 * (width / 2) + x / 2]) - 128;
  pixels[y * width + x] = convert_uchar4_sat_rte(
      (float4)(level + 1.596f * uv.y, level - 0.392f * uv.x - 0.813f * uv.y, level + 2.017f * uv.x, 255));
}

kernel void collatz(global uint* lengths) {
  uint steps = 0;
  for (ulong n = get_global_id(0) + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  lengths[get_global_id(0)] = steps;
}

kernel void bilateral(global float* out, global const float* in, int side, int radius) {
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
