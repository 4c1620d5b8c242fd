#include "src/core/printf_launch.hpp"

#include <cstdio>

#include "backend/printf_format.hpp"
#include "src/core/device.hpp"

namespace cruller::core {
namespace {

// A record carries its format and the types of its values, so it can be many times longer than its text.
constexpr size_t kBufferBytes = 32 * limits::kPrintfBytes;

}  // namespace

std::unique_ptr<Operation> makePrintfLaunch(Device& device, KernelLaunch launch) {
  // It waits for the device on a worker, so that only launches that are running hold a buffer.
  return makeOperation(Operation::Placement::Worker, [&device, ready = std::move(launch)](backend::Stream&) mutable {
    const BlockPool::Lease buffer = device.hardware().pinnedMemory.take(kBufferBytes);
    require(buffer != nullptr, CL_OUT_OF_HOST_MEMORY, "there is no memory for a printf buffer");
    const auto* header = new (buffer->host) abi::PrintfHeader{0, kBufferBytes - sizeof(abi::PrintfHeader)};
    ready.header().printfBuffer = buffer->address;
    const std::unique_ptr<backend::Stream> stream = device.hardware().backend.createStream();
    ready.issue(*stream);
    stream->wait(stream->mark(true));

    const std::string text = backend::formatPrintfRecords(
        {reinterpret_cast<const char*>(header + 1), std::min(header->used, header->capacity)});
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  });
}

}  // namespace cruller::core
