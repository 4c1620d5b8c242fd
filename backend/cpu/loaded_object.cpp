#include "backend/cpu/loaded_object.hpp"

#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include "backend/cpu/host_target.hpp"
#include "backend/failure.hpp"

namespace cruller::backend::cpu {
namespace {

class KernelMemory final : public llvm::SectionMemoryManager {
 public:
  // One reservation keeps code and data within reach of 32-bit offsets.
  KernelMemory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  uint64_t getSymbolAddress(const std::string& name) override {
    return reinterpret_cast<uint64_t>(runtimeFunction(name));
  }
  void registerEHFrames(uint8_t* /*address*/, uint64_t /*loadAddress*/, size_t /*size*/) override {}
};

[[noreturn]] void fail(const std::string& reason) {
  throw Failure(Failure::Kind::OutOfResources, "cannot load machine code: " + reason);
}

}  // namespace

LoadedObject::LoadedObject(std::string_view object) : memory_(std::make_unique<KernelMemory>()) {
  auto file = llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(object, "kernel"));
  if (!file) fail(llvm::toString(file.takeError()));
  llvm::RuntimeDyld linker(*memory_, *memory_);
  linker.loadObject(**file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) fail(linker.getErrorString().str());
  if (std::string error; memory_->finalizeMemory(&error)) fail(error);
  entry_ = reinterpret_cast<EntryPoint*>(linker.getSymbolLocalAddress(kEntryName));
}

LoadedObject::~LoadedObject() = default;

}  // namespace cruller::backend::cpu
