#pragma once
// Commands on memory objects. Buffers and images differ only in how their boxes are found.

#include "src/core/memory.hpp"

namespace cruller::core {

std::unique_ptr<Operation> copyBox(Device& device, const Box& destination, const Box& source);
std::unique_ptr<Operation> fillBox(Device& device, const Box& box, std::span<const std::byte> pattern);
/// Writes the box from the host, or reads it there.
std::unique_ptr<Operation> transferBox(Device& device, const Box& box, const transfer::Surface& host, bool isUpload);
std::unique_ptr<Operation> migrateObjects(Device& device, std::span<Memory* const> objects,
                                          cl_mem_migration_flags flags);

/// Takes the step on each object's dma-buf.
std::unique_ptr<Operation> synchronizeImports(Device& device, const std::vector<Memory*>& objects,
                                              void (DmaBuf::*step)() const);

/// The caller records the mapping once the operation is enqueued.
std::pair<std::unique_ptr<Operation>, Mapping> mapBox(Device& device, const Box& box, cl_map_flags flags);
std::unique_ptr<Operation> unmap(Device& device, const Mapping& mapping);

}  // namespace cruller::core
