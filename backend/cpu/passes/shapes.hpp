#pragma once

#include "backend/cpu/passes/control_tree.hpp"

namespace cruller::backend::cpu {

/// How a value differs between the active lanes of a vector. Pointers count in bytes.
struct Shape {
  enum class Kind : uint8_t {
    Unknown,   ///< Not reached by the analysis yet.
    Strided,   ///< Lane i holds the first lane's value plus i * stride.
    Wrapping,  ///< The same modulo 2^32: a 64-bit value extended from a 32-bit one that may have wrapped.
    Likely,    ///< Anything, but mostly strided: worth a test at run time.
    Varying,
  };
  Kind kind = Kind::Unknown;
  int64_t stride = 0;

  [[nodiscard]] bool isUniform() const { return kind == Kind::Strided && stride == 0; }
  /// Whether the widened code computes the first lane's value by itself.
  [[nodiscard]] bool hasBase() const { return kind == Kind::Strided || kind == Kind::Wrapping; }
  bool operator==(const Shape&) const = default;
};

/// Finds every value's shape when the lanes are adjacent work-items along `axis`.
class Shapes {
 public:
  Shapes(const ControlTree& tree, unsigned axis);

  [[nodiscard]] Shape of(const llvm::Value* value) const;
  /// Whether lanes may part ways in this fork or loop.
  [[nodiscard]] bool diverges(const Step& step) const;

 private:
  [[nodiscard]] Shape derive(const llvm::Instruction& instruction) const;
  [[nodiscard]] Shape derivePhi(const llvm::PHINode& phi) const;
  [[nodiscard]] Shape deriveCall(const llvm::CallInst& call) const;
  [[nodiscard]] Shape deriveBinary(const llvm::BinaryOperator& operation) const;
  [[nodiscard]] Shape deriveCast(const llvm::CastInst& cast) const;
  [[nodiscard]] Shape deriveAddress(const llvm::GetElementPtrInst& address) const;

  const ControlTree& tree_;
  unsigned axis_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

/// The one value that a phi can have, if its other incoming values are undefined.
llvm::Value* onlyDefinedValue(const llvm::PHINode& phi);

}  // namespace cruller::backend::cpu
