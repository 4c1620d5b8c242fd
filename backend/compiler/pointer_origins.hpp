#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>

namespace cruller::compiler {

/// Follows a flat function's pointers back to the objects that they were computed from.
class PointerOrigins {
 public:
  /// Where a pointer is in its object, as three 64-bit values.
  struct Position {
    llvm::Value* object;  ///< As in abi::Fault.
    llvm::Value* objectBytes;
    llvm::Value* offset;
  };
  enum class Knowledge : uint8_t {
    Unchecked,  ///< It points at private memory, or at the driver's own.
    Tracked,
    Unknown,  ///< It may have come from memory or from an integer.
  };

  explicit PointerOrigins(const llvm::DataLayout& layout) : layout_(layout) {}

  /// Says where a pointer that the function starts from lies. Its values must be at hand wherever the pointer is.
  void addRoot(llvm::Value& pointer, const Position& position) { roots_[&pointer] = position; }
  void addUncheckedRoot(llvm::Value& pointer) { unchecked_.insert(&pointer); }

  /// `object` gets one of the objects that a tracked pointer may be in.
  Knowledge classify(llvm::Value& pointer, uint64_t& object) const;
  /// Emits the code that tracks a pointer that is not Unknown.
  Position positionOf(llvm::Value& pointer);

  /// A pointer at `scale * index + constant` in its object.
  struct Element {
    llvm::Value* index;
    uint64_t scale;
    uint64_t constant;
  };
  /// Nothing unless the pointer has that form, with 0 <= constant < scale, and its object starts at its root.
  [[nodiscard]] std::optional<Element> asElement(llvm::Value& pointer) const;

 private:
  [[nodiscard]] bool isUnchecked(const llvm::Value& pointer) const;
  Position derive(llvm::Value& pointer);

  const llvm::DataLayout& layout_;
  llvm::DenseMap<llvm::Value*, Position> roots_;
  llvm::SmallPtrSet<const llvm::Value*, 8> unchecked_;
  llvm::DenseMap<llvm::Value*, Position> positions_;
};

}  // namespace cruller::compiler
