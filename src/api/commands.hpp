#pragma once
// The commands that queues and command buffers share. Each checks its arguments and makes its operation.

#include "src/api/entry.hpp"

namespace cruller::api {

using OperationPtr = std::unique_ptr<Operation>;

/// One side of a rectangular transfer, as the application gives it.
struct Rect {
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

OperationPtr copyBuffer(Queue& queue, cl_mem source, cl_mem destination, size_t sourceOffset, size_t destinationOffset,
                        size_t bytes);
OperationPtr copyBufferRect(Queue& queue, cl_mem source, cl_mem destination, const Rect& from, const Rect& to,
                            const size_t* region);
OperationPtr fillBuffer(Queue& queue, cl_mem buffer, const void* pattern, size_t patternBytes, size_t offset,
                        size_t bytes);

OperationPtr copyImage(Queue& queue, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                       const size_t* destinationOrigin, const size_t* region);
OperationPtr copyImageToBuffer(Queue& queue, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                               size_t offset);
OperationPtr copyBufferToImage(Queue& queue, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                               const size_t* region);
OperationPtr fillImage(Queue& queue, cl_mem image, const void* colour, const size_t* origin, const size_t* region);

OperationPtr copyShared(Queue& queue, void* destination, const void* source, size_t bytes);
OperationPtr fillShared(Queue& queue, void* destination, const void* pattern, size_t patternBytes, size_t bytes);

OperationPtr launchKernel(Queue& queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                          const size_t* global, const size_t* local);

}  // namespace cruller::api
