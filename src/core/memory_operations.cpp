#include "src/core/memory_operations.hpp"

#include "src/core/transfers.hpp"

namespace cruller::core {
namespace {

/// Makes the box current on `holder`, from a queue of `device`.
std::unique_ptr<Operation> touch(Device& device, Device& holder, const Box& box, bool writes) {
  box.memory->addressOn(holder);
  // Another device cannot be ordered by this one's stream.
  std::unique_ptr<Operation> operation =
      &holder == &device ? makeMarker(device) : std::make_unique<Operation>(Operation::Placement::Caller);
  operation->uses = {box.use(holder, writes)};
  return operation;
}

}  // namespace

std::unique_ptr<Operation> copyBox(Device& device, const Box& destination, const Box& source) {
  std::unique_ptr<Operation> operation =
      makeCopy(source.memory->context(), device, {destination.on(device), source.on(device), source.extent},
               destination.side(), source.side());
  operation->uses.reserve(2);
  operation->uses.push_back(source.use(device, false));
  operation->uses.push_back(destination.use(device, true));
  return operation;
}

std::unique_ptr<Operation> fillBox(Device& device, const Box& box, std::span<const std::byte> pattern) {
  std::unique_ptr<Operation> operation =
      makeFill(box.memory->context(), device, box.on(device), box.extent, box.side(), pattern);
  operation->uses.push_back(box.use(device, true));
  return operation;
}

std::unique_ptr<Operation> transferBox(Device& device, const Box& box, const transfer::Surface& host, bool isUpload) {
  const transfer::Copy copy =
      isUpload ? transfer::Copy{box.on(device), host, box.extent} : transfer::Copy{host, box.on(device), box.extent};
  std::unique_ptr<Operation> operation = makeHostTransfer(box.memory->context(), device, {copy, isUpload, box.side()});
  operation->uses.push_back(box.use(device, isUpload));
  return operation;
}

std::unique_ptr<Operation> migrateObjects(Device& device, std::span<Memory* const> objects,
                                          cl_mem_migration_flags flags) {
  Device* host = objects.front()->context().hostDevice();
  Device& holder = (flags & CL_MIGRATE_MEM_OBJECT_HOST) != 0 && host != nullptr ? *host : device;
  std::unique_ptr<Operation> operation = touch(device, holder, objects.front()->box(), false);
  for (Memory* object : objects.subspan(1)) {
    object->addressOn(holder);
    operation->uses.push_back(object->box().use(holder, false));
  }
  return operation;
}

std::unique_ptr<Operation> synchronizeImports(Device& device, const std::vector<Memory*>& objects,
                                              void (DmaBuf::*step)() const) {
  if (objects.empty()) return makeMarker(device);
  std::unique_ptr<Operation> operation = makeOperation(Operation::Placement::Worker, [objects, step](backend::Stream&) {
    for (const Memory* object : objects) (object->imported()->dmaBuf.*step)();
  });
  // As a write, this brings back what other devices wrote, and drops the replicas that a new frame would leave stale.
  for (Memory* object : objects) operation->uses.push_back({object->ref(), &device, 0, object->bytes(), true});
  return operation;
}

std::pair<std::unique_ptr<Operation>, Mapping> mapBox(Device& device, const Box& box, cl_map_flags flags) {
  Memory& memory = *box.memory;
  Context& context = memory.context();
  const bool writes = flags != CL_MAP_READ;
  // Where the host has a replica, or shares the device's, that is the mapping.
  Device& holder =
      context.hostDevice() != nullptr && !device.capabilities().sharesHostMemory ? *context.hostDevice() : device;
  std::byte* hostCopy = memory.storage().hostCopy();
  const auto copyAddress = reinterpret_cast<uint64_t>(hostCopy) + memory.offset();
  if (holder.capabilities().sharesHostMemory || memory.addressOn(device) == copyAddress) {
    return {touch(device, holder, box, writes), Mapping{box, box.on(holder), false, nullptr}};
  }

  Mapping mapping{box, box.surface.plus(copyAddress), writes, nullptr};
  if (hostCopy == nullptr) {
    Hardware& hardware = device.hardware();
    mapping.block =
        hardware.directlyAccessible.add(context.allocate(hardware.pinnedMemory, box.extent.bytes(), CL_MAP_FAILURE));
    mapping.host = transfer::Surface::packed(reinterpret_cast<uint64_t>(mapping.block->host), box.extent);
  }
  const bool discards = (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
  return {discards ? touch(device, device, box, false) : transferBox(device, box, mapping.host, false), mapping};
}

std::unique_ptr<Operation> unmap(Device& device, const Mapping& mapping) {
  std::unique_ptr<Operation> operation =
      mapping.writesBack ? transferBox(device, mapping.box, mapping.host, true) : makeMarker(device);
  if (!operation->keepAlive)
    operation->keepAlive =
        std::make_shared<std::pair<Ref<Memory>, BlockPool::Lease>>(mapping.box.memory->ref(), mapping.block);
  return operation;
}

}  // namespace cruller::core
