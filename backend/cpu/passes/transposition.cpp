#include "backend/cpu/passes/transposition.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

/// Given one shuffle for each part, LLVM reads every register for every part: n^2 instructions. Halving takes n log n.
/// Elements narrower than a word share few registers anyway.
bool gainsByHalving(unsigned count, const Value* vector) {
  return count >= 4 && isPowerOf2_32(count) && vector->getType()->getScalarSizeInBits() >= 32;
}

/// `pieces` lie one after another in memory.
Parts separate(WideBuilder& builder, const Parts& pieces) {
  if (pieces.size() == 1) return pieces;
  Parts parts(pieces.size());
  for (unsigned parity = 0; parity < 2; ++parity) {
    const SmallVector<int, 16> everyOther = createStrideMask(parity, 2, builder.options.width);
    Parts half;
    for (size_t index = 0; index < pieces.size(); index += 2)
      half.push_back(builder.CreateShuffleVector(pieces[index], pieces[index + 1], everyOther));
    for (const auto [index, part] : enumerate(separate(builder, half))) parts[(2 * index) + parity] = part;
  }
  return parts;
}

/// The inverse of `separate`.
Parts mingle(WideBuilder& builder, const Parts& parts) {
  if (parts.size() == 1) return parts;
  std::array<Parts, 2> halves;
  for (const auto [index, part] : enumerate(parts)) halves[index % 2].push_back(part);
  const unsigned width = builder.options.width;
  const SmallVector<int, 16> alternating = createInterleaveMask(width, 2);
  Parts pieces;
  for (const auto [even, odd] : zip(mingle(builder, halves[0]), mingle(builder, halves[1]))) {
    pieces.push_back(builder.CreateShuffleVector(even, odd, ArrayRef(alternating).take_front(width)));
    pieces.push_back(builder.CreateShuffleVector(even, odd, ArrayRef(alternating).drop_front(width)));
  }
  return pieces;
}

}  // namespace

Parts deinterleave(WideBuilder& builder, Value* whole) {
  const unsigned width = builder.options.width;
  const unsigned count = cast<FixedVectorType>(whole->getType())->getNumElements() / width;
  const bool halves = gainsByHalving(count, whole);
  Parts parts;
  for (unsigned index = 0; index < count; ++index) {
    parts.push_back(builder.CreateShuffleVector(
        whole, halves ? createSequentialMask(index * width, width, 0) : createStrideMask(index, count, width)));
  }
  return halves ? separate(builder, parts) : parts;
}

Value* interleave(WideBuilder& builder, const Parts& parts) {
  if (parts.size() == 1) return parts[0];
  if (gainsByHalving(parts.size(), parts[0])) return concatenateVectors(builder, mingle(builder, parts));
  return builder.CreateShuffleVector(concatenateVectors(builder, parts),
                                     createInterleaveMask(builder.options.width, parts.size()));
}

}  // namespace cruller::backend::cpu
