#pragma once
// A journal is a folder in which each process of an application fills files of its own with records. The files are
// mapped, so a record costs no system call, holds no descriptor that the application might close, and outlives a crash.

#include <filesystem>
#include <map>
#include <mutex>
#include <span>

#include "records/records.hpp"
#include "support/function_ref.hpp"

namespace cruller::records {

struct Process {
  uint32_t id = 0;
  std::array<char, 60> name{};  ///< With a terminator.
};

/// A whole file in memory, shared with whoever else has it mapped.
class MappedFile {
 public:
  MappedFile() = default;
  /// Closes the descriptor. The mapping is empty if it cannot be made.
  MappedFile(int descriptor, size_t bytes);

  [[nodiscard]] std::span<char> bytes() const { return {start_.get(), start_ ? start_.get_deleter().bytes : 0}; }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(char* start) const;
  };
  std::unique_ptr<char, Unmap> start_;
};

/// One process's end of a journal. Thread-safe.
class JournalWriter {
 public:
  explicit JournalWriter(std::string folder) : folder_(std::move(folder)) {}

  /// If there is no room for the record, the reader hears that some were lost.
  void write(const Record& record) noexcept;

 private:
  bool startFile(size_t recordBytes);

  const std::string folder_;
  std::mutex mutex_;
  MappedFile file_;
  size_t used_ = 0;
  unsigned fileCount_ = 0;
};

class JournalReader {
 public:
  using Visitor = FunctionRef<void(const Process&, const Record&)>;

  explicit JournalReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Visits the records written since the last call, each process's in order. Writers may still be at work.
  void readNew(Visitor visit);

 private:
  struct Progress {
    size_t offset = 0;
    bool toldOfLoss = false;
  };
  static void readFile(const std::filesystem::path& path, Progress& progress, Visitor visit);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, Progress> files_;
};

}  // namespace cruller::records
