#pragma once

#include <cstdint>
#include <cstring>
#include <span>

namespace cruller::bench {

/// The `index`th word of a stream of pseudo-random bits (SplitMix64).
constexpr uint64_t noiseAt(uint64_t seed, uint64_t index) {
  uint64_t bits = ((seed << 40) + index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

inline void fillWithNoise(std::span<unsigned char> bytes, uint64_t seed) {
  size_t at = 0;
  for (; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
    const uint64_t word = noiseAt(seed, at);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  for (; at < bytes.size(); ++at) bytes[at] = noiseAt(seed, at);
}

}  // namespace cruller::bench
