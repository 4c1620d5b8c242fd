#include "backend/cpu/loaded_object.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <deque>

#include "support/text.hpp"
#include "utests/internal/shell.hpp"

namespace cruller::backend::cpu {
namespace {

constexpr size_t kPage = 4 * kKiB;

class Reservation {
 public:
  explicit Reservation(size_t bytes)
      : start(static_cast<std::byte*>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        bytes_(bytes) {
    if (start == MAP_FAILED) throw std::bad_alloc();
  }
  ~Reservation() { munmap(start, bytes_); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  std::byte* const start;

 private:
  size_t bytes_;
};

/// Leaves a small hole as the first place for new mappings, with the next gibibytes away. CUDA's reservations can.
class LoneHole {
 public:
  explicit LoneHole(size_t bytes) {
    std::byte* hole = wall_.start + (4 * kGiB);
    munmap(hole, bytes);
    const auto isInHole = [&](const std::byte* page) { return page >= hole && page < hole + bytes; };
    while (!isInHole(plugs_.emplace_back(kPage).start)) {
    }
    plugs_.pop_back();
  }

 private:
  Reservation wall_{8 * kGiB};
  std::deque<Reservation> plugs_;
};

TEST(LoadedObject, CodeReachesItsConstantsAndTheCLibraryWhereverItLands) {
  const std::string source = format(R"(
      void {}(const unsigned char* in, const void* tile, unsigned char* out) {{
        static const unsigned char primes[] = {{2, 3, 5, 7}};
        __builtin_memset(out, primes[in[0]], in[1]);
      }})",
                                    kEntryName);
  const test::Output object = test::runShell(format("echo '{}' | {} -xc -O1 -fPIC -c -o - -", source, CLANG));
  ASSERT_TRUE(object.succeeded);

  // One of these is filled exactly by what the loader maps first.
  for (size_t pages = 1; pages <= 8; ++pages) {
    const LoneHole hole(pages * kPage);
    const LoadedObject loaded(object.text);
    const std::array in{std::byte{3}, std::byte{40}};
    std::array<std::byte, 40> out{};
    loaded.entry()(in.data(), nullptr, out.data(), nullptr);
    EXPECT_THAT(out, testing::Each(std::byte{7})) << pages << " pages";
  }
}

}  // namespace
}  // namespace cruller::backend::cpu
