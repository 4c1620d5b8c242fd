#pragma once

#include <memory>
#include <string_view>

#include "backend/cpu/entry_point.hpp"

namespace llvm {
class SectionMemoryManager;
}

namespace cruller::backend::cpu {

/// An object file, linked into executable memory.
class LoadedObject {
 public:
  explicit LoadedObject(std::string_view object);
  ~LoadedObject();
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;

  [[nodiscard]] EntryPoint* entry() const { return entry_; }

 private:
  std::unique_ptr<llvm::SectionMemoryManager> memory_;
  EntryPoint* entry_ = nullptr;
};

}  // namespace cruller::backend::cpu
