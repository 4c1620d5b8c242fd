// Image reads, writes and queries. Section 8 of the OpenCL C specification defines the addressing and filtering.
#include "pixels.h"

// Every kind of image is handled as a volume with one, two or three sampled axes. An array's layer is its z.
#define IMAGE global char *pixels, long2 pitches, int3 size, int format
#define THE_IMAGE pixels, pitches, size, format

// Joins a sampler's bits once the texels are known to be inside the image. Their positions are then constants.
enum { kSamplerInside = 0x100 };

HELPER global char* distant_address_of(IMAGE, uint3 at) {
  return pixels + (ulong)at.x * pixel_bytes(format) + at.y * pitches.x + at.z * pitches.y;
}

// Pitches are whole pixels, and both kinds of processor scale an index for free.
HELPER global char* address_of(IMAGE, int3 at) {
  if (!__cruller_narrow_offsets()) return distant_address_of(THE_IMAGE, as_uint3(at));
  const uint2 steps = __builtin_convertvector(pitches, uint2) / pixel_bytes(format);
  return pixels + (long)(int)(at.x + at.y * steps.x + at.z * steps.y) * pixel_bytes(format);
}

HELPER bool is_inside(int3 at, int3 size) {
  return ((uint)at.x < (uint)size.x) & ((uint)at.y < (uint)size.y) & ((uint)at.z < (uint)size.z);
}

HELPER int3 clamp_to_edge(int3 at, int3 size) {
  return __builtin_elementwise_max(__builtin_elementwise_min(at, size - 1), (int3)0);
}

HELPER uint addressing_of(uint sampler) { return sampler & (7 << kSamplerAddressShift); }

// Every mode clamps, CLK_ADDRESS_NONE too: programs that break its promise get a wrong colour, as they would from
// sampling hardware, and not a crash.
SPECIALISED uint4 fetch(IMAGE, uint sampler, int3 at) {
  uint4 words = load_pixel(sampler & kSamplerInside ? distant_address_of(THE_IMAGE, as_uint3(at))
                                                    : address_of(THE_IMAGE, clamp_to_edge(at, size)),
                           format);
  if (addressing_of(sampler) == CLK_ADDRESS_CLAMP) words = is_inside(at, size) ? words : (uint4)0;
  return to_rgba(decode_channels(words, format), format);
}

// Distant coordinates, and NaN, land well outside any image but within reach of ROUNDER_F.
HELPER float3 within_reach(float3 at) {
  const float limit = 0x1p21f;
  return __builtin_elementwise_minimumnum(__builtin_elementwise_maximumnum(at, (float3)-limit), (float3)limit);
}

HELPER int3 to_texels(float3 at) { return __builtin_convertvector(within_reach(at), int3); }

HELPER float3 floor3(float3 x) { return __builtin_elementwise_floor(x); }

HELPER float3 unnormalize(float3 at, int3 size, uint sampler) {
#pragma OPENCL FP_CONTRACT OFF
  if (!(sampler & kSamplerNormalized)) return at;
  if (addressing_of(sampler) == CLK_ADDRESS_REPEAT) at -= floor3(at);
  if (addressing_of(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
    at = __builtin_elementwise_abs(at - 2.0f * __builtin_elementwise_rint(0.5f * at));
  }
  return at * __builtin_convertvector(size, float3);
}

// Wraps texels that are at most one image away, and fills in the axes that are not sampled.
HELPER int3 place(int3 at, int3 size, uint sampler, int axes, int layer) {
  if (addressing_of(sampler) == CLK_ADDRESS_REPEAT) at = at < 0 ? at + size : at >= size ? at - size : at;
  return (int3)(at.x, axes >= 2 ? at.y : 0, axes == 3 ? at.z : layer);
}

HELPER float4 blend(float4 low, float4 high, float weight) { return (1.0f - weight) * low + weight * high; }

SPECIALISED float4 filter_row(IMAGE, uint sampler, int3 at, int nextX, float weight) {
  return blend(as_float4(fetch(THE_IMAGE, sampler, at)), as_float4(fetch(THE_IMAGE, sampler, (int3)(nextX, at.yz))),
               weight);
}

SPECIALISED float4 filter_plane(IMAGE, uint sampler, int3 at, int2 next, float2 weights) {
  return blend(filter_row(THE_IMAGE, sampler, at, next.x, weights.x),
               filter_row(THE_IMAGE, sampler, (int3)(at.x, next.y, at.z), next.x, weights.x), weights.y);
}

SPECIALISED float4 filter(IMAGE, uint sampler, int axes, int3 low, int3 high, float3 weights) {
  if (axes == 1) return filter_row(THE_IMAGE, sampler, low, high.x, weights.x);
  const float4 front = filter_plane(THE_IMAGE, sampler, low, high.xy, weights.xy);
  if (axes == 2) return front;
  return blend(front, filter_plane(THE_IMAGE, sampler, (int3)(low.xy, high.z), high.xy, weights.xy), weights.z);
}

// The texel whose centre is next below `at`, and how far past that centre `at` lies.
HELPER int3 corner_of(float3 at, private float3* weights) {
  const float3 centre = at - 0.5f;
  const float3 rounded = (float3)(__cruller_floor_plus(centre.x, ROUNDER_F), __cruller_floor_plus(centre.y, ROUNDER_F),
                                  __cruller_floor_plus(centre.z, ROUNDER_F));
  *weights = centre - (rounded - ROUNDER_F);
  return as_int3(as_uint3(rounded) - as_uint(ROUNDER_F));
}

SPECIALISED uint4 sample(IMAGE, uint sampler, int axes, float3 coordinates, int layer) {
  const float3 at = unnormalize(coordinates, size, sampler);
  if (!(sampler & kSamplerLinear) || holds_integers(format)) {
    return fetch(THE_IMAGE, sampler, place(to_texels(floor3(at)), size, sampler, axes, layer));
  }
  float3 weights;
  if (__cruller_branches_are_cheap()) {
    const int3 corner = place(corner_of(at, &weights), size, CLK_ADDRESS_NONE, axes, layer);
    if (is_inside(corner, size - (int3)(1, axes >= 2, axes == 3))) {
      return as_uint4(
          filter(address_of(THE_IMAGE, corner), pitches, size, format, kSamplerInside, axes, 0, 1, weights));
    }
  }
  const int3 corner = corner_of(within_reach(at), &weights);
  return as_uint4(filter(THE_IMAGE, sampler, axes, place(corner, size, sampler, axes, layer),
                         place(corner + 1, size, sampler, axes, layer), weights));
}

// A write outside the image is dropped, as hardware drops it.
SPECIALISED void write(IMAGE, int3 at, uint4 colour) {
  if (is_inside(at, size))
    store_channels(address_of(THE_IMAGE, at), format, encode_channels(from_rgba(colour, format), format));
}

HELPER int layer_of(int layer, int layers) { return clamp_to_edge((int3)layer, (int3)layers).x; }
HELPER int layer_of(float layer, int layers) {
  return layer_of(to_texels(__builtin_elementwise_rint((float3)layer)).x, layers);
}

// The compiler defines __cruller_fieldN as the Nth field of an image's descriptor, or of a sampler.
PURE BUILTIN uint __cruller_field0(sampler_t sampler);

#define FIELDS(Image)                                      \
  PURE BUILTIN global char* __cruller_field0(Image image); \
  PURE BUILTIN long __cruller_field1(Image image);         \
  PURE BUILTIN long __cruller_field2(Image image);         \
  PURE BUILTIN int __cruller_field3(Image image);          \
  PURE BUILTIN int __cruller_field4(Image image);          \
  PURE BUILTIN int __cruller_field5(Image image);          \
  PURE BUILTIN int __cruller_field6(Image image);

#define WIDTH __cruller_field3(image)
#define HEIGHT __cruller_field4(image)
#define DEPTH __cruller_field5(image)
#define FORMAT __cruller_field6(image)
#define UNPACK(size) __cruller_field0(image), (long2)(__cruller_field1(image), __cruller_field2(image)), size, FORMAT

// For each kind: its size, how many axes are sampled, and the position that coordinates `c` of type T name.
#define LINE (int3)(WIDTH, 1, 1)
#define LINE_AXES 1
#define LINE_AT(T, layer) (T##3)(c, 0, 0)
#define LINE_LAYER 0
#define LINES (int3)(WIDTH, 1, DEPTH)
#define LINES_AXES 1
#define LINES_AT(T, layer) (T##3)(c.x, 0, layer)
#define LINES_LAYER layer_of(c.y, DEPTH)
#define PLANE (int3)(WIDTH, HEIGHT, 1)
#define PLANE_AXES 2
#define PLANE_AT(T, layer) (T##3)(c, 0)
#define PLANE_LAYER 0
#define PLANES (int3)(WIDTH, HEIGHT, DEPTH)
#define PLANES_AXES 2
#define PLANES_AT(T, layer) (T##3)(c.xy, layer)
#define PLANES_LAYER layer_of(c.z, DEPTH)
#define VOLUME (int3)(WIDTH, HEIGHT, DEPTH)
#define VOLUME_AXES 3
#define VOLUME_AT(T, layer) c.xyz
#define VOLUME_LAYER 0

#define TO_HALVES(colour) __builtin_convertvector(as_float4(colour), half4)
#define FROM_HALVES(colour) as_uint4(__builtin_convertvector(colour, float4))
#define TO_DEPTH(colour) as_float((colour).x)
#define FROM_DEPTH(depth) (uint4) as_uint(depth)

#define ACCESSES(Image, size, axes, at, layer, N, suffix, Colour, decode, encode)              \
  BUILTIN Colour read_image##suffix(read_only Image image, int##N c) {                         \
    return decode(fetch(UNPACK(size), CLK_ADDRESS_NONE, at(int, layer)));                      \
  }                                                                                            \
  BUILTIN Colour read_image##suffix(read_only Image image, sampler_t sampler, int##N c) {      \
    return decode(fetch(UNPACK(size), __cruller_field0(sampler), at(int, layer)));             \
  }                                                                                            \
  BUILTIN Colour read_image##suffix(read_only Image image, sampler_t sampler, float##N c) {    \
    return decode(sample(UNPACK(size), __cruller_field0(sampler), axes, at(float, 0), layer)); \
  }                                                                                            \
  BUILTIN void write_image##suffix(write_only Image image, int##N c, Colour colour) {          \
    write(UNPACK(size), at(int, layer), encode(colour));                                       \
  }

#define QUERIES(Image)                                                                       \
  FIELDS(read_only Image)                                                                    \
  FIELDS(write_only Image)                                                                   \
  BUILTIN int get_image_width(read_only Image image) { return WIDTH; }                       \
  BUILTIN int get_image_height(read_only Image image) { return HEIGHT; }                     \
  BUILTIN int get_image_depth(read_only Image image) { return DEPTH; }                       \
  BUILTIN size_t get_image_array_size(read_only Image image) { return DEPTH; }               \
  BUILTIN int get_image_channel_data_type(read_only Image image) { return type_of(FORMAT); } \
  BUILTIN int get_image_channel_order(read_only Image image) { return order_of(FORMAT); }

#define COLOUR_IMAGE(Image, kind, N)                                                             \
  QUERIES(Image)                                                                                 \
  ACCESSES(Image, kind, kind##_AXES, kind##_AT, kind##_LAYER, N, f, float4, as_float4, as_uint4) \
  ACCESSES(Image, kind, kind##_AXES, kind##_AT, kind##_LAYER, N, i, int4, as_int4, as_uint4)     \
  ACCESSES(Image, kind, kind##_AXES, kind##_AT, kind##_LAYER, N, ui, uint4, as_uint4, as_uint4)  \
  ACCESSES(Image, kind, kind##_AXES, kind##_AT, kind##_LAYER, N, h, half4, TO_HALVES, FROM_HALVES)

#define DEPTH_IMAGE(Image, kind, N) \
  QUERIES(Image)                    \
  ACCESSES(Image, kind, kind##_AXES, kind##_AT, kind##_LAYER, N, f, float, TO_DEPTH, FROM_DEPTH)

COLOUR_IMAGE(image1d_t, LINE, )
COLOUR_IMAGE(image1d_buffer_t, LINE, )
COLOUR_IMAGE(image1d_array_t, LINES, 2)
COLOUR_IMAGE(image2d_t, PLANE, 2)
COLOUR_IMAGE(image2d_array_t, PLANES, 4)
COLOUR_IMAGE(image3d_t, VOLUME, 4)
DEPTH_IMAGE(image2d_depth_t, PLANE, 2)
DEPTH_IMAGE(image2d_array_depth_t, PLANES, 4)

#define PLANE_DIMENSIONS(Image) \
  BUILTIN int2 get_image_dim(read_only Image image) { return (int2)(WIDTH, HEIGHT); }
PLANE_DIMENSIONS(image2d_t)
PLANE_DIMENSIONS(image2d_array_t)
PLANE_DIMENSIONS(image2d_depth_t)
PLANE_DIMENSIONS(image2d_array_depth_t)
BUILTIN int4 get_image_dim(read_only image3d_t image) { return (int4)(VOLUME, 0); }
