#include "src/core/memory.hpp"

#include <bit>

#include "src/core/transfers.hpp"

namespace cruller::core {

transfer::Surface Box::on(Device& device) const { return surface.plus(memory->addressOn(device)); }

MemoryUse Box::use(Device& device, bool writes) const {
  require(!writes || memory->isWritable(), CL_INVALID_OPERATION, "the object's dma-buf was exported read-only");
  return {memory->ref(), &device, memory->offset() + surface.start, memory->offset() + surface.end(extent), writes};
}

transfer::Side Box::side() const { return memory->image() != nullptr ? transfer::Side::Image : transfer::Side::Buffer; }

Memory::Memory(Context& context, Description description, const transfer::Surface& host)
    : context_(context.ref()),
      description_(std::move(description)),
      storage_(std::make_unique<Storage>(
          context, bytes(), (flags() & CL_MEM_USE_HOST_PTR) != 0 ? std::bit_cast<void*>(host.start) : nullptr)) {
  // Applications ask for this flag to get pinned memory to transfer from.
  if ((flags() & CL_MEM_ALLOC_HOST_PTR) != 0 && context.hostDevice() == nullptr) storage_->pinHostCopy();
  if (host.start == 0) return;
  Device& home = storage_->home();
  const Box whole = box();
  if (context.hasSeparateMemories()) storage_->acquire(home, 0, whole.surface.end(whole.extent), true);
  if (addressOn(home) == host.start) return;
  runNow(home, *makeHostTransfer(context, home, {{whole.on(home), host, whole.extent}, true, whole.side()}));
}

Memory::Memory(Context& context, Description description, std::unique_ptr<const Import> imported)
    : context_(context.ref()),
      description_(std::move(description)),
      imported_(std::move(imported)),
      storage_(std::make_unique<Storage>(context, bytes(), imported_->dmaBuf.data())) {
  if (context.hasSeparateMemories()) storage_->acquire(storage_->home(), 0, bytes(), true);
}

Memory::Memory(Memory& parent, Description description, size_t offset)
    : context_(parent.context_),
      description_(std::move(description)),
      parent_(parent.ref()),
      offset_(parent.offset_ + offset) {}

Memory::~Memory() { destructorCallbacks_.run(); }

void* Memory::hostPointer() const {
  return (flags() & CL_MEM_USE_HOST_PTR) != 0 ? storage().hostCopy() + offset_ : nullptr;
}

Box Memory::box() {
  const ImageLayout* layout = image();
  return layout != nullptr ? Box{this, {0, layout->rowPitch, layout->slicePitch}, layout->extent()}
                           : Box{this, {}, {bytes()}};
}

void Memory::addMapping(Mapping mapping) {
  const std::scoped_lock lock(mutex_);
  mappings_.emplace(mapping.host.start, std::move(mapping));
}

std::optional<Mapping> Memory::takeMapping(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto [first, last] = mappings_.equal_range(reinterpret_cast<uint64_t>(pointer));
  if (first == last) return std::nullopt;
  return std::move(mappings_.extract(std::prev(last)).mapped());
}

cl_uint Memory::mappingCount() {
  const std::scoped_lock lock(mutex_);
  return mappings_.size();
}

void Memory::addDestructorCallback(std::function<void()> callback) {
  destructorCallbacks_.add(std::move(callback));
  hasCallbacks_ = true;
}

bool needsMigration(std::span<const MemoryUse> uses) {
  return std::ranges::any_of(
      uses, [](const MemoryUse& use) { return !use.memory->storage().isCurrent(*use.device, use.begin, use.end); });
}

void migrate(std::span<const MemoryUse> uses) {
  for (const MemoryUse& use : uses) use.memory->storage().acquire(*use.device, use.begin, use.end, use.writes);
}

}  // namespace cruller::core
