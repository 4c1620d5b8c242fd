#pragma once

#include "src/core/queue.hpp"

namespace cruller::core {

/// Operations recorded once and enqueued as one. They run in the order they were recorded, which satisfies any sync
/// points among them. Thread-safe.
class CommandBuffer final : public Object<CommandBuffer, _cl_command_buffer_khr, Tag::CommandBuffer> {
 public:
  CommandBuffer(Queue& queue, std::vector<cl_properties> properties)
      : queue_(queue.ref()), properties_(std::move(properties)) {}

  [[nodiscard]] Queue& queue() const { return *queue_; }
  [[nodiscard]] Context& context() const { return queue_->context(); }
  [[nodiscard]] const std::vector<cl_properties>& properties() const { return properties_; }
  [[nodiscard]] bool isFinal() const { return isFinal_; }

  /// Returns the operation's sync point.
  cl_uint record(std::span<const cl_uint> after, FunctionRef<std::unique_ptr<Operation>()> build);
  void finalize();
  std::unique_ptr<Operation> makeReplay();

 private:
  void run(backend::Stream& stream);

  const Ref<Queue> queue_;
  const std::vector<cl_properties> properties_;
  std::mutex mutex_;  ///< Also held during a replay, since operations are not made to run twice at once.
  std::vector<std::unique_ptr<Operation>> operations_;
  std::atomic<bool> isFinal_ = false;
  Operation::Placement placement_ = Operation::Placement::Worker;
  MemoryUses uses_;
  std::unique_ptr<backend::Recording> recording_;
};

}  // namespace cruller::core
