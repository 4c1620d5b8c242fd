#include "utests/driver/random_kernel.hpp"

#include <random>
#include <utility>

#include "support/text.hpp"

namespace cruller::test {
namespace {

/// Fills in patterns: $e is an expression, $u one that is the same for a whole group, $c a condition, $i an index
/// into the input, $v a variable, $k a small constant, $s statements and $l the same inside a loop. $H, $F and $D are
/// a half, a float and a double; within one, $r is another of its type.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed), usesGroups_(below(2) == 0) {}

  size_t below(size_t bound) { return random_() % bound; }

  std::string kernel() {
    return expand(format(R"(#pragma OPENCL FP_CONTRACT OFF
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void k(global uint* out, global const uint* in, uint n, float zero, double minusZero) {{
        const uint x = get_global_id(0), y = get_global_id(1), id = y * get_global_size(0) + x;
        {}
        uint a = in[id], b = x, c = n, d = y * 3, count = 0, table[8] = {{0}};
        uchar bytes[12];
        for (int i = 0; i < 12; ++i) bytes[i] = a >> i;
        const int order[6] = {{3, 0, 5, 1, 4, 2}};
        uint row[6] = {{a, b, c, d}};
        uint4 v = (uint4)(a, b, c, d);
        ulong wide = a;
        float2 f = (float2)(x, 0.5f);
        $s $s $s
      end:
        for (int i = 0; i < 8; ++i) a = a * 31 + table[i] + bytes[i + 4] + row[i % 6];
        vstore4(v + (uint4)(a, b, c, d), id * 2, out);
        out[id * 8 + 4] += (uint)(wide >> 20) + as_uint(f.x) + as_uint(f.y);
      }})",
                         usesGroups_
                             ? "const uint l = get_local_id(1) * get_local_size(0) + get_local_id(0), size = "
                               "get_local_size(0) * get_local_size(1), g = get_group_id(0); local uint shared[256];"
                             : "const uint l = x, g = n;"));
  }

 private:
  std::string pick(std::initializer_list<const char*> patterns) {
    return expand(patterns.begin()[below(patterns.size())]);
  }

  std::string expand(std::string_view pattern) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '$') {
        text += pattern[at];
        continue;
      }
      switch (pattern[++at]) {
        case 'e': text += expression(); break;
        case 'u': text += pick({"n", "g", "$k", "(n + g)", "in[g & 63]", "(in[n] >> 9)"}); break;
        case 'c':
          text += pick({"$e & 1", "$e % 3 == 0", "$e < $e", "x < $k + 9", "l >= $k", "$u & 2", "$v & 4 && $u & 1",
                        "$u & 1 || $e & 8", "wide & $k", "f.x > $k", "as_int($F) < 0", "as_long($D) > 0", "signbit($H)",
                        "$F < $F"});
          break;
        case 'i':
          text += pick({"$e & 4095", "id + $k", "id * 2 + $k", "id * 3", "5000 - x", "$u & 255", "x * 64 + y",
                        "(int)id + (int)n", "clamp((int)x - $k, 0, 20)", "id % 17", "id / 32"});
          break;
        case 'v': text += "abcd"[below(4)]; break;
        case 'k': text += std::to_string(1 + below(7)); break;
        case 'H': text += real("half"); break;
        case 'F': text += real("float"); break;
        case 'D': text += real("double"); break;
        case 'r': text += real(realType_); break;
        default: text += statements(pattern[at] == 'l');
      }
    }
    return text;
  }

  std::string expression() {
    if (depth_ > 2 || below(3) == 0) return pick({"$v", "$v", "x", "l", "id", "(uint)$u", "v.y", "v.w", "count"});
    ++depth_;
    const std::string text = pick({"$e + $e",
                                   "$e * $e",
                                   "$e - $k",
                                   "$e ^ $e",
                                   "$e >> $e",
                                   "$e / ($e | 1)",
                                   "$e % ($u | 1)",
                                   "(int)$e / (int)($e % 9 + 1)",
                                   "min($e, $e)",
                                   "rotate($e, $e)",
                                   "mul_hi($e, $e)",
                                   "popcount($e)",
                                   "($c) ? $e : $e",
                                   "in[$i]",
                                   "in[$i]",
                                   "((global const uchar*)in)[$i]",
                                   "((global const short*)in)[$i]",
                                   "x >= 3 ? in[x - 3] : 0",
                                   "table[$e & 7]",
                                   "table[$u & 7]",
                                   "bytes[$e % 12]",
                                   "row[$k % 6]",
                                   "order[$e % 6]",
                                   "v[$e & 3]",
                                   "wide >> 13",
                                   "any(as_int4(v) > (int)$e)",
                                   "as_uchar4($e).z",
                                   "convert_uchar_sat(f.y)",
                                   "as_ushort($H)",
                                   "as_uint($F)",
                                   "as_ulong($D) >> 40",
                                   "vload2($i, (global const ushort*)in).y"});
    --depth_;
    return "(uint)(" + text + ")";
  }

  /// Every step is exactly specified, and too few are nested to reach a NaN. Zeros of either sign are common.
  std::string real(const char* type) {
    const char* outerType = std::exchange(realType_, type);
    const std::string text = ++realDepth_ > 3 || below(4) == 0
                                 ? pick({"zero", "minusZero", "0", "-0.0", "1", "-1", "(int)($u & 7) - 4",
                                         "((int)($v & 15) - 8) * 0.3f", "as_float($u << 29 & 0xbfffffff)"})
                                 : pick({"-$r", "-$r", "fabs($r)", "copysign($r, $r)", "$r + $r", "$r - $r", "$r * $r",
                                         "fma($r, $r, $r)", "floor($r)", "rint($r)", "$v & 1 ? $r : $r",
                                         "$u & 1 ? $r : $r", "$r < $r ? $r : $r", "$H", "$F", "$D"});
    --realDepth_;
    realType_ = outerType;
    return format("({})({})", type, text);
  }

  std::string statements(bool opensLoop) {
    const bool wasInLoop = std::exchange(inLoop_, inLoop_ || opensLoop);
    ++nesting_;
    std::string text;
    for (size_t left = 1 + below(3); left > 0; --left) text += statement() + "\n";
    --nesting_;
    inLoop_ = wasInLoop;
    return text;
  }

  std::string statement() {
    const size_t kind = nesting_ > 3 || ++statements_ > 24 ? 0 : below(9);
    const bool mayMeet = usesGroups_ && !isDivergent_;
    if (kind == 4 || kind == 5) {
      const bool wasDivergent = std::exchange(isDivergent_, true);
      const bool wasInLoop = inLoop_;
      // Leaving a loop early would let work-items skip its barriers.
      if (!wasDivergent && usesGroups_) inLoop_ = false;
      const std::string text = pick({"if ($c) { $s }", "if ($c) { $s } else { $s }",
                                     "for (uint i = 0, m = $e % 5; i < m; ++i) { count += i; $l }",
                                     "for (int i = 0; i < 4 && ($c); ++i) { $l }",
                                     "switch ($e & 3) { case 0: $s case 1: $s break; default: $s }"});
      inLoop_ = wasInLoop;
      isDivergent_ = wasDivergent;
      return text;
    }
    if (kind == 6)
      return pick({"if ($u & 1) { $s } else { $s }", "for (uint i = 0; i < $u % 4; ++i) { b += in[id + i]; $l }",
                   "for (int i = 0; i < 6; ++i) { row[order[i]] += $e; $l }"});
    if (kind == 7 && mayMeet)
      return expand(
          "shared[l] = $e; barrier(CLK_LOCAL_MEM_FENCE); $v += shared[(l + $e % 5) % size]; "
          "barrier(CLK_LOCAL_MEM_FENCE);");
    if (kind >= 7 && inLoop_ && !mayMeet) return pick({"if ($c) break;", "if ($c) continue;"});
    if (kind == 8 && !usesGroups_) return pick({"if (($c) && ($c)) goto end;", "if ($e % 7 == 1) return;"});
    return pick({"$v = $e;",
                 "$v += $e;",
                 "$v ^= $e;",
                 "table[$e & 7] += $e;",
                 "table[$u & 7] = $e;",
                 "bytes[$e % 12] = $e;",
                 "row[$e % 6] ^= $e;",
                 "for (int i = 0; i < 6; ++i) for (int j = i; j < 6; ++j) row[j] += row[i] * $e;",
                 "{ uint m = $e; int j = 5; for (; j > 0 && row[j - 1] > m; --j) row[j] = row[j - 1]; row[j] = m; }",
                 "for (uint* p = row + $k % 2; p < row + 6; p += 2) *p += $e;",
                 "*(($c) ? row + 1 : row + $k % 6) += $e;",
                 "v = v.yzwx + $e;",
                 "v += vload4($i & 1023, in);",
                 "v.xz += ((global const uint2*)in)[id];",
                 "v = select(v, (uint4)$e, v > $e);",
                 "v[$e & 3] = $e;",
                 "v = convert_uint4(as_uchar4($e) + as_uchar4($e).wzyx);",
                 "wide = wide * 0x9e3779b97f4a7c15 + $e;",
                 "wide /= $e | 1;",
                 "{ char k = $e; $v += (in + 200)[k] ^ (in + 200)[(char)(k + $k * 16)] * 3; }",
                 "{ uchar k = $e; $v += in[k] ^ in[(uchar)(k + 1)] * 3 ^ in[(uchar)(k + 64)] * 5; }",
                 "{ uint k = $i & 2047; $v += ((global const uchar*)in)[k] ^ ((global const uchar4*)in)[k].y; }",
                 "wide = mad_hi(~wide, wide * 0x9e3779b97f4a7c15, (ulong)mul_hi((long)(wide << 33), -(long)$e));",
                 "wide = ~wide % (wide >> $e % 64 | 1) + (long)wide / -($k * 1000L + 3);",
                 "for (uint i = 0, at = $i & 2047; i < n + $k * $k; ++i) $v = $v * 3 + in[at + i];",
                 "for (int i = 0, at = $i, m = $e % 40; i < m; ++i) $v ^= ((global const uchar*)in)[at + i] << i;",
                 "{ uint at = $i & 2047; for (int i = 0; i < 5; ++i) $v += in[at + i] >> i; }",
                 "atomic_add(out + (id / 24 * 8 + 7), $e);",
                 "f = fmin(f.yx * 0.75f + ($e & 255), 1e6f);",
                 "out[id * 8 + 5 + $e % 2] += $e;",
                 "atomic_add(out + 7, $e);",
                 "atomic_add(out + ($e % 2 * 8 + 7), $e);"});
  }

  std::mt19937_64 random_;
  bool usesGroups_;
  int depth_ = 0;
  int realDepth_ = 0;
  const char* realType_ = nullptr;
  int nesting_ = 0;
  int statements_ = 0;
  bool inLoop_ = false;
  bool isDivergent_ = false;
};

}  // namespace

RandomKernel::RandomKernel(uint64_t seed) {
  Generator generator(seed);
  source = generator.kernel();
  static constexpr std::array<Size3, 7> kGroups{
      {{64, 1, 1}, {16, 4, 1}, {23, 1, 1}, {8, 8, 1}, {2, 16, 1}, {32, 2, 1}, {5, 3, 1}}};
  local = kGroups[generator.below(kGroups.size())];
  global = {local[0] * (1 + generator.below(64 / local[0])), local[1] * (1 + generator.below(2)), 1};
}

}  // namespace cruller::test
