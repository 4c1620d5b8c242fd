#pragma once

#include "cruller/host/error.hpp"
#include "cruller/host/region.hpp"

namespace cruller::host::detail {

/// Enqueues a box as one command for each row, since NVIDIA's driver refuses some boxes that are valid.
/// `enqueueRow(firstOffset, secondOffset, queue, count, events, &event)` moves a row between the two places.
cl_int enqueueRows(const Extent& box, const PlacedBox& first, const PlacedBox& second, const auto& enqueueRow,
                   cl_command_queue queue, cl_uint count, const cl_event* events, cl_event* done) {
  for (size_t slice = 0; slice < box.depth; ++slice) {
    for (size_t row = 0; row < box.height; ++row) {
      const auto offsetIn = [&](const PlacedBox& place) { return place.start + place.offsetOf({0, row, slice}); };
      if (const cl_int result = enqueueRow(offsetIn(first), offsetIn(second), queue, count, events, nullptr)) {
        // The caller is about to let go of the memory that earlier rows use.
        if (row + slice > 0) clFinish(queue);
        return result;
      }
    }
  }
  return clEnqueueMarkerWithWaitList(queue, 0, nullptr, done);
}

}  // namespace cruller::host::detail
