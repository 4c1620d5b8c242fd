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
  explicit KernelMemory(size_t objectBytes)
      : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true), margin_(objectBytes) {}

  /// LLVM asks for too little: it leaves out the table of addresses that calls go through, and some padding. What
  /// does not fit would be mapped anywhere. The object's own size bounds both, and untouched pages cost nothing.
  void reserveAllocationSpace(uintptr_t code, llvm::Align codeAlignment, uintptr_t constants,
                              llvm::Align constantAlignment, uintptr_t data, llvm::Align dataAlignment) override {
    SectionMemoryManager::reserveAllocationSpace(code + margin_, codeAlignment, constants + margin_, constantAlignment,
                                                 data + margin_, dataAlignment);
  }

  uint64_t getSymbolAddress(const std::string& name) override {
    return reinterpret_cast<uint64_t>(runtimeFunction(name));
  }
  void registerEHFrames(uint8_t* /*address*/, uint64_t /*loadAddress*/, size_t /*size*/) override {}

 private:
  size_t margin_;
};

[[noreturn]] void fail(const std::string& reason) {
  throw Failure(Failure::Kind::OutOfResources, "cannot load machine code: " + reason);
}

}  // namespace

LoadedObject::LoadedObject(std::string_view object) : memory_(std::make_unique<KernelMemory>(object.size())) {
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
