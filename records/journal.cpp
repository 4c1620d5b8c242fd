#include "records/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "backend/compiler/archive.hpp"
#include "support/text.hpp"

namespace cruller::records {
namespace {

constexpr size_t kFileBytes = 256 * kKiB;

/// Records follow it, each a length and then its bytes, padded to the next length. The version and each length are
/// stored after what they announce, so zero means that there is nothing more yet.
struct FileHeader {
  uint32_t version;
  uint32_t hasLostRecords;
  Process process;
};

std::atomic_ref<uint32_t> wordAt(std::span<char> file, size_t offset) {
  return std::atomic_ref(*reinterpret_cast<uint32_t*>(&file[offset]));
}

size_t roomFor(size_t recordBytes) { return sizeof(uint32_t) + roundUp(recordBytes, sizeof(uint32_t)); }

template <size_t kIndex = 0>
Record decode(std::string_view bytes) {
  if constexpr (kIndex < std::variant_size_v<Record>) {
    if (bytes[0] != kIndex) return decode<kIndex + 1>(bytes);
    std::variant_alternative_t<kIndex, Record> record;
    if (compiler::Reader(bytes.substr(1))(record).complete()) return record;
  }
  return Problem{"a record of the driver's is damaged"};
}

}  // namespace

MappedFile::MappedFile(int descriptor, size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (start != MAP_FAILED) start_ = {static_cast<char*>(start), Unmap{bytes}};
  if (descriptor >= 0) close(descriptor);
}

void MappedFile::Unmap::operator()(char* start) const { munmap(start, bytes); }

void JournalWriter::write(const Record& record) noexcept {
  const std::scoped_lock lock(mutex_);
  try {
    const auto kind = static_cast<uint8_t>(record.index());
    const std::string bytes = std::visit([&](const auto& one) { return compiler::Writer()(kind, one).take(); }, record);
    if (used_ + roomFor(bytes.size()) <= file_.bytes().size() || startFile(bytes.size())) {
      bytes.copy(&file_.bytes()[used_ + sizeof(uint32_t)], bytes.size());
      wordAt(file_.bytes(), used_).store(bytes.size(), std::memory_order_release);
      used_ += roomFor(bytes.size());
      return;
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the loss is noted below.
  }
  if (!file_.bytes().empty()) wordAt(file_.bytes(), offsetof(FileHeader, hasLostRecords)) = 1;
}

bool JournalWriter::startFile(size_t recordBytes) {
  const size_t bytes = std::max(kFileBytes, sizeof(FileHeader) + roomFor(recordBytes));
  std::string path = format("{}/{}-{:08}-XXXXXX", folder_, getpid(), fileCount_);
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  // On a full disk, a store to a page that had no blocks would be a SIGBUS.
  MappedFile file(descriptor, posix_fallocate(descriptor, 0, bytes) == 0 ? bytes : 0);
  if (file.bytes().empty()) {
    unlink(path.c_str());
    return false;
  }
  Process& process = reinterpret_cast<FileHeader*>(file.bytes().data())->process;
  process.id = getpid();
  std::string_view(program_invocation_short_name).copy(process.name.data(), process.name.size() - 1);
  wordAt(file.bytes(), offsetof(FileHeader, version)).store(kLayoutVersion, std::memory_order_release);
  file_ = std::move(file);
  used_ = sizeof(FileHeader);
  ++fileCount_;
  return true;
}

void JournalReader::readNew(Visitor visit) {
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (!entry.path().has_extension()) files_.try_emplace(entry.path(), Progress{sizeof(FileHeader)});
  }
  for (auto& [path, progress] : files_) readFile(path, progress, visit);
}

void JournalReader::readFile(const std::filesystem::path& path, Progress& progress, Visitor visit) {
  std::error_code isGone;
  const size_t size = std::filesystem::file_size(path, isGone);
  if (isGone || size < kFileBytes) return;
  const MappedFile mapping(open(path.c_str(), O_RDWR | O_CLOEXEC), size);
  const std::span<char> file = mapping.bytes();
  if (file.empty()) throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
  const uint32_t version = wordAt(file, offsetof(FileHeader, version));
  if (version == 0) return;
  if (version != kLayoutVersion) throw std::runtime_error("the driver and this command are of different releases");

  Process process = reinterpret_cast<const FileHeader*>(file.data())->process;
  process.name.back() = 0;
  while (progress.offset + sizeof(uint32_t) <= size) {
    const uint32_t bytes = wordAt(file, progress.offset);
    if (bytes == 0 || progress.offset + roomFor(bytes) > size) break;
    visit(process, decode({&file[progress.offset + sizeof(uint32_t)], bytes}));
    progress.offset += roomFor(bytes);
  }
  if (wordAt(file, offsetof(FileHeader, hasLostRecords)) != 0 && !std::exchange(progress.toldOfLoss, true))
    visit(process, Problem{format("records were lost, for lack of room in {}", path.parent_path().string())});
}

}  // namespace cruller::records
