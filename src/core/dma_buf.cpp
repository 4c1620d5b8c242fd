#include "src/core/dma_buf.hpp"

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include <system_error>

#include "src/core/error.hpp"

namespace cruller::core {
namespace {

[[noreturn]] void failWithErrno(cl_int code, std::string_view doing) {
  fail(code, "cannot {}: {}", doing, std::generic_category().message(errno));
}

/// The kernel asks that these calls be repeated when a signal, or its own contention, cuts them short.
template <typename Call>
void persist(std::string_view doing, const Call& call) {
  while (call() < 0) {
    if (errno != EINTR && errno != EAGAIN) failWithErrno(CL_OUT_OF_RESOURCES, doing);
  }
}

}  // namespace

uint64_t DmaBuf::sizeOf(int descriptor) {
  // Asked first, because seeking would move the position of any other kind of file.
  struct statfs system{};
  require(fstatfs(descriptor, &system) == 0, CL_INVALID_PROPERTY, "descriptor {} is not open", descriptor);
  require(system.f_type == DMA_BUF_MAGIC, CL_INVALID_PROPERTY, "descriptor {} is not a dma-buf", descriptor);
  const off_t bytes = lseek(descriptor, 0, SEEK_END);
  if (bytes < 0) failWithErrno(CL_INVALID_PROPERTY, "find the size of the dma-buf");
  return bytes;
}

DmaBuf::DmaBuf(int descriptor, size_t bytes)
    : file_(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)),
      bytes_(bytes),
      isWritable_((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
  if (file_.descriptor() < 0) failWithErrno(CL_OUT_OF_RESOURCES, "keep a descriptor of the dma-buf");
  data_ = mmap(nullptr, bytes, PROT_READ | (isWritable_ ? PROT_WRITE : 0), MAP_SHARED, file_.descriptor(), 0);
  if (data_ == MAP_FAILED)
    failWithErrno(errno == ENOMEM ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_PROPERTY, "map the dma-buf");
}

DmaBuf::~DmaBuf() { munmap(data_, bytes_); }

void DmaBuf::beginAccess() const {
  // A reader waits only for writers (POLLIN), and a writer for everyone (POLLOUT).
  pollfd fences{file_.descriptor(), static_cast<short>(isWritable_ ? POLLOUT : POLLIN), 0};
  persist("wait for the dma-buf's fences", [&] { return poll(&fences, 1, -1); });
  synchronize(DMA_BUF_SYNC_START);
}

void DmaBuf::endAccess() const { synchronize(DMA_BUF_SYNC_END); }

void DmaBuf::synchronize(uint64_t phase) const {
  dma_buf_sync request{phase | (isWritable_ ? DMA_BUF_SYNC_RW : DMA_BUF_SYNC_READ)};
  persist("synchronise the dma-buf", [&] { return ioctl(file_.descriptor(), DMA_BUF_IOCTL_SYNC, &request); });
}

}  // namespace cruller::core
