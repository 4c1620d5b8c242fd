// Buffers, arguments and temporary blocks.

#include "utests/host/fixture.hpp"

namespace cruller::host::test {
namespace {

using Bytes = std::vector<uint8_t>;

/// Draws boxes and their places, and models a transfer with plain loops.
class BoxModel {
 public:
  struct Side {
    Layout layout;  ///< As the library gets it: a packed pitch may be 0.
    size_t rowPitch;
    size_t slicePitch;
    Bytes bytes;

    uint8_t& at(size_t x, size_t y, size_t z) {
      return bytes.at((layout.origin[2] + z) * slicePitch + (layout.origin[1] + y) * rowPitch + layout.origin[0] + x);
    }
  };

  explicit BoxModel(unsigned seed, size_t pixelBytes = 1)
      : random_(seed), box{(1 + below(24)) * pixelBytes, 1 + below(6), below(2) == 0 ? 1 : 2 + below(4)} {}

  size_t below(size_t bound) { return random_() % bound; }
  Sync sync() { return below(2) == 0 ? blocking() : nonBlocking(); }

  /// A place for the box, in memory that may end at the box's last byte.
  Side side() {
    const Origin origin = below(4) == 0 ? Origin{} : Origin{below(9), below(3), below(3)};
    const bool isPacked = below(4) == 0;
    const size_t row = box.width + (isPacked ? 0 : origin[0] + below(9));
    const size_t slice = row * (box.height + (isPacked ? 0 : origin[1] + below(3)));
    const size_t end = (origin[2] + box.depth - 1) * slice + (origin[1] + box.height - 1) * row + origin[0] + box.width;
    return {{origin, isPacked ? 0 : row, isPacked ? 0 : slice}, row, slice, noise(end + below(2) * below(50))};
  }

  Bytes noise(size_t count) {
    Bytes bytes(count);
    std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(random_()); });
    return bytes;
  }

  [[nodiscard]] Bytes afterCopy(Side from, Side to) const {
    for (size_t z = 0; z < box.depth; ++z) {
      for (size_t y = 0; y < box.height; ++y) {
        for (size_t x = 0; x < box.width; ++x) to.at(x, y, z) = from.at(x, y, z);
      }
    }
    return to.bytes;
  }

 private:
  std::mt19937 random_;

 public:
  const Extent box;
};

DEVICE_SUITE(Buffers);

TEST_P(Buffers, MoveRanges) {
  const Buffer first(counting(8));
  const Buffer second(first.size());
  second.clear();
  first.write(std::array{-1, -2}, 4);
  first.copyTo(second, 12, 4, 8);
  std::array<int, 5> found{};
  second.read(found, 4);
  EXPECT_THAT(found, ElementsAre(0, -1, -2, 3, 0));
}

TEST_P(Buffers, MoveRandomBoxesAsTheModelDoes) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    BoxModel model(seed);
    const BoxModel::Side from = model.side();
    const BoxModel::Side to = model.side();
    const Bytes expected = model.afterCopy(from, to);
    const Buffer source(from.bytes);

    const auto read = std::make_shared<Bytes>(to.bytes);
    source.readBox(read, model.box, from.layout, to.layout, model.sync()).wait();
    ASSERT_EQ(*read, expected);
    const Buffer written(to.bytes);
    written.writeBox(Bytes(from.bytes), model.box, to.layout, from.layout, model.sync());
    ASSERT_EQ(contentsOf<uint8_t>(written), expected);
    const Buffer copied(to.bytes);
    source.copyBoxTo(copied, model.box, from.layout, to.layout, model.sync());
    ASSERT_EQ(contentsOf<uint8_t>(copied), expected);
  }
}

TEST_P(Buffers, CanMoveABoxRowByRow) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    BoxModel model(seed);
    const BoxModel::Side from = model.side();
    const BoxModel::Side to = model.side();
    const Buffer source(from.bytes);
    Bytes found = to.bytes;
    const auto readRow = [&](size_t offset, size_t hostOffset, cl_command_queue queue, auto... events) {
      return clEnqueueReadBuffer(queue, source(), CL_FALSE, offset, model.box.width, &found[hostOffset], events...);
    };
    detail::submit(device, blocking(), "reading", [&](auto... arguments) {
      return detail::enqueueRows(model.box, {model.box, from.layout, from.bytes.size(), ""},
                                 {model.box, to.layout, found.size(), ""}, readRow, arguments...);
    });
    ASSERT_EQ(found, model.afterCopy(from, to)) << "seed " << seed;
  }
}

TEST_P(Buffers, CopyRandomBoxesToImagesAsTheModelDoes) {
  SKIP_WITHOUT_IMAGES();
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    BoxModel model(seed, 4);
    const BoxModel::Side from = model.side();
    const Extent pixels{model.box.width / 4, model.box.height, model.box.depth};
    const Origin origin{model.below(3), model.below(3), model.below(2)};
    const Extent size{pixels.width + origin[0] + model.below(3), pixels.height + origin[1], pixels.depth + origin[2]};
    const Image image({{CL_RGBA, CL_UNSIGNED_INT8}, size});
    const BoxModel::Side to{{{origin[0] * 4, origin[1], origin[2]}},
                            size.width * 4,
                            size.width * 4 * size.height,
                            model.noise(image.bytes())};
    image.write(to.bytes);
    Buffer(from.bytes).copyToImage(image, pixels, from.layout, origin, model.sync());
    ASSERT_EQ(Argument(image).read<uint8_t>(), model.afterCopy(from, to));
  }
}

TEST_P(Buffers, RefuseWhatDoesNotFitAndChangeNothing) {
  const Buffer buffer(counting(16));
  const Buffer small(8);
  const Buffer foreign(64, CL_MEM_READ_WRITE, Device(device.id()));
  std::vector<int> host(4, -1);
  EXPECT_REFUSED(buffer.write(host, 52), CL_INVALID_VALUE, "16 bytes at offset 52 do not fit in a buffer of 64 bytes");
  EXPECT_REFUSED(buffer.read(host, SIZE_MAX), CL_INVALID_VALUE, "do not fit");
  EXPECT_REFUSED(small.copyTo(buffer, 12), CL_INVALID_VALUE, "a source of 8 bytes");
  EXPECT_REFUSED(buffer.copyTo(small, 12), CL_INVALID_VALUE, "a target of 8 bytes");
  EXPECT_REFUSED(buffer.copyTo(foreign, 4), CL_INVALID_CONTEXT, "another context");
  EXPECT_REFUSED(buffer.readBox(host, {8, 2}, {}, {.rowPitch = 9}), CL_INVALID_VALUE, "host memory of 16 bytes");
  EXPECT_REFUSED(buffer.writeBox(host, {8, 2}, {.rowPitch = 4}), CL_INVALID_VALUE, "row pitch");
  EXPECT_REFUSED(buffer.writeBox(host, {4, 2, 2}, {.slicePitch = 10}), CL_INVALID_VALUE, "slice pitch");
  EXPECT_REFUSED(buffer.writeBox(host, {4, 2}, {.origin = {0, size_t{1} << 62}}), CL_INVALID_VALUE, "overflows");
  EXPECT_REFUSED(buffer.write(std::shared_ptr<Bytes>()), CL_INVALID_HOST_PTR, "null");
  EXPECT_REFUSED(buffer.write(host, 0, blocking({Gate(foreign.device())})), CL_INVALID_CONTEXT, "another context");
  EXPECT_REFUSED(buffer.map<int>(60, 2), CL_INVALID_VALUE, "do not fit");
  EXPECT_REFUSED(buffer.map<int>(2, 2), CL_INVALID_VALUE, "misalign");
  EXPECT_REFUSED(buffer.copyToImage(small, {1}), CL_INVALID_MEM_OBJECT, "not an image");
  EXPECT_REFUSED(Buffer(0), CL_INVALID_BUFFER_SIZE, "a buffer of 0 bytes");
  EXPECT_REFUSED(Buffer(cl::Buffer()), CL_INVALID_MEM_OBJECT, "null");
  EXPECT_THAT(host, Each(-1));
  EXPECT_EQ(contentsOf(buffer), counting(16));
}

TEST_P(Buffers, HoldEveryOperationForItsWaitList) {
  const Buffer source(counting(4));
  const Buffer target(16);
  const auto host = std::make_shared<std::vector<int>>(4);
  std::vector<std::function<cl::Event(const Sync&)>> operations{
      [&](const Sync& sync) { return source.read(host, 0, sync); },
      [&](const Sync& sync) { return target.write(host, 0, sync); },
      [&](const Sync& sync) { return target.write(Bytes(), 0, sync); },
      [&](const Sync& sync) { return source.copyTo(target, 16, 0, 0, sync); },
      [&](const Sync& sync) { return source.readBox(host, {8, 2}, {}, {}, sync); },
      [&](const Sync& sync) { return target.writeBox(host, {8, 2}, {}, {}, sync); },
      [&](const Sync& sync) { return source.copyBoxTo(target, {8, 2}, {}, {}, sync); },
      [&](const Sync& sync) { return target.clear(sync); },
      [&](const Sync& sync) { return source.map<const int>(sync).event(); },
      [&](const Sync& sync) { return target.map<int>().unmap(sync); }};
  if (hasImages()) {
    operations.emplace_back([&, image = Image({{CL_R, CL_FLOAT}, {1, 2}})](const Sync& sync) {
      return source.copyToImage(image, {1, 2}, {.rowPitch = 8}, {}, sync);
    });
  }
  for (size_t index = 0; index < operations.size(); ++index) {
    SCOPED_TRACE(index);
    EXPECT_FALSE(isPending(operations[index](blocking())));
    Gate gate;
    const cl::Event event = operations[index](nonBlocking({gate, cl::Event()}));
    letRun();
    EXPECT_TRUE(isPending(event));
    gate.open();
    EXPECT_TRUE(eventually([&] { return detail::statusOf(event) == CL_COMPLETE; }));
  }
}

TEST_P(Buffers, NeverUseHostMemoryThatMayBeGone) {
  const Buffer buffer(16);
  Gate gate;
  std::vector<int> plain = counting(4, 5);
  buffer.write(plain, 0, nonBlocking({gate}));
  std::ranges::fill(plain, 0);
  EXPECT_REFUSED(buffer.read(plain, 0, nonBlocking()), CL_INVALID_HOST_PTR, "borrow");
  const cl::Event borrowed = buffer.read(borrow(plain), 0, nonBlocking());

  auto shared = std::make_shared<std::vector<int>>(4);
  const std::weak_ptr watch = shared;
  buffer.read(std::exchange(shared, nullptr), 0, nonBlocking());
  EXPECT_FALSE(watch.expired());
  gate.open();
  borrowed.wait();
  EXPECT_EQ(plain, counting(4, 5));
  EXPECT_TRUE(eventually([&] { return watch.expired(); }));
}

TEST_P(Buffers, FailWithTheirWaitListAndLetGoOfHostMemory) {
  // A queue of its own, since a failure may spoil one.
  const Buffer buffer(counting(4), CL_MEM_READ_WRITE, withQueue());
  auto shared = std::make_shared<std::vector<int>>(4);
  const std::weak_ptr watch = shared;
  Gate gate;
  const cl::Event read = buffer.read(std::exchange(shared, nullptr), 0, nonBlocking({gate}));
  gate.open(CL_OUT_OF_RESOURCES);
  EXPECT_THROW(buffer.clear(blocking({read})), Error);
  EXPECT_REFUSED(buffer.clear(nonBlocking({gate})), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "has failed");
  EXPECT_TRUE(eventually([&] { return watch.expired(); }));
}

TEST_P(Buffers, UnmapThemselves) {
  const Buffer buffer(counting(6));
  const auto mapCount = [&] {
    device.queue().finish();
    return buffer.getInfo<CL_MEM_MAP_COUNT>();
  };
  {
    Mapping<int> first = buffer.map<int>(8, 2, nonBlocking());
    Mapping<int> second = std::move(first);
    EXPECT_THAT(std::span(second), ElementsAre(2, 3));
    second[1] = 30;
    EXPECT_EQ(mapCount(), 1U);
    second = buffer.map<int>(20, 1);
    second[0] = 50;
    EXPECT_EQ(mapCount(), 1U);
  }
  EXPECT_EQ(mapCount(), 0U);
  Mapping<const int> whole = buffer.map<const int>();
  EXPECT_THAT(std::span(whole), ElementsAre(0, 1, 2, 30, 4, 50));
  whole.unmap();
  whole.unmap();
  EXPECT_EQ(whole.size(), 0U);
  EXPECT_EQ(mapCount(), 0U);
}

TEST_P(Buffers, KnowTheirParentAndOffset) {
  const size_t step = Buffer(1).subBufferAlignment();
  const Buffer whole(Bytes(4 * step));
  const Buffer middle = whole.subBuffer(step, 3 * step);
  const Buffer inner = middle.subBuffer(2 * step, 4);
  EXPECT_EQ(whole.parent(), nullptr);
  EXPECT_EQ(inner.parent()->get(), middle());
  EXPECT_EQ(inner.parent()->parent()->get(), whole());
  EXPECT_EQ(inner.offset(), 2 * step);
  inner.write(Bytes{7}, 1);
  EXPECT_EQ(contentsOf<uint8_t>(whole)[3 * step + 1], 7);

  const Buffer adopted(cl::Buffer(inner(), true));
  EXPECT_EQ(adopted.parent()->get(), whole());
  EXPECT_EQ(adopted.offset(), 3 * step);
  EXPECT_REFUSED(whole.subBuffer(1, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET, std::to_string(step));
  EXPECT_REFUSED(inner.subBuffer(0, 8), CL_INVALID_VALUE, "do not fit");
}

DEVICE_SUITE(Arguments);

TEST_P(Arguments, AreCreatedUpdatedReadDumpedAndCleared) {
  std::vector<Description> descriptions{ValueDescription{96}, BufferDescription{96, CL_MEM_READ_ONLY}};
  if (hasImages()) {
    constexpr cl_image_format kFormat{CL_RGBA, CL_UNSIGNED_INT8};
    descriptions.insert(
        descriptions.end(),
        {ImageDescription{kFormat, {24}, CL_MEM_OBJECT_IMAGE1D}, ImageDescription{kFormat, {6, 4}},
         ImageDescription{kFormat, {6, 4}, CL_MEM_OBJECT_IMAGE1D_ARRAY}, ImageDescription{kFormat, {4, 3, 2}},
         ImageDescription{kFormat, {4, 3, 2}, CL_MEM_OBJECT_IMAGE2D_ARRAY}});
  }
  const Folder folder;
  const std::filesystem::path dump = folder.save("dump", std::string(200, 'x'));
  for (size_t index = 0; index < descriptions.size(); ++index) {
    SCOPED_TRACE(index);
    const Argument argument = Argument::create(descriptions[index]);
    EXPECT_EQ(static_cast<size_t>(argument.kind()), descriptions[index].index());
    EXPECT_EQ(argument.read<int>(), std::vector<int>(24));
    const std::vector<int> contents = counting(24, static_cast<int>(index));
    argument.dump(dump, {argument.update(contents, nonBlocking())});
    EXPECT_EQ(detail::readFile(dump), std::string(reinterpret_cast<const char*>(contents.data()), 96));
    EXPECT_REFUSED(argument.update(counting(23)), CL_INVALID_VALUE, "has 96 bytes, not 92");
    EXPECT_EQ(argument.read<int>(), contents);
    argument.clear();
    EXPECT_THAT(argument.read<int>(), Each(0));

    const Argument twin = Argument::create(argument.description());
    twin.load(dump);
    EXPECT_EQ(twin.read<int>(), contents);
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 1);
}

TEST_P(Arguments, RefuseWhatTheirKindCannotDo) {
  const Folder folder;
  const std::filesystem::path kept = folder.save("kept", "old");
  const Argument local = Argument::create(LocalDescription{64});
  EXPECT_EQ(local.bytes(), 64U);
  EXPECT_REFUSED(local.dump(kept), CL_INVALID_OPERATION, "local memory has no contents");
  EXPECT_EQ(detail::readFile(kept), "old");
  EXPECT_REFUSED(local.buffer(), CL_INVALID_OPERATION, "not a buffer");
  EXPECT_REFUSED(Argument(1.0F).update(2), CL_INVALID_ARG_VALUE, "an integer");
  EXPECT_REFUSED(Argument(1).read<double>(), CL_INVALID_VALUE, "whole number");
  EXPECT_REFUSED(Argument(1).dump(folder.path / "missing" / "dump"), CL_INVALID_VALUE, "No such file");
  EXPECT_REFUSED(Argument(1).dump(folder.path), CL_INVALID_VALUE, "Is a directory");
  EXPECT_REFUSED(Argument::create(ValueDescription{0}), CL_INVALID_ARG_SIZE, "0 bytes");
  EXPECT_REFUSED(Argument::create(ImageDescription{{CL_R, CL_FLOAT}, {2, 2, 2}, CL_MEM_OBJECT_IMAGE2D}),
                 CL_INVALID_IMAGE_SIZE, "2x2x2");
}

DEVICE_SUITE(TemporaryBlocks);

TEST_P(TemporaryBlocks, AreFreedWhenTheirOperationCompletes) {
  KernelManager kernels;
  Kernel& kernel = kernels.add("sum", ProgramSource::fromString(R"(
      kernel void sum(global int* out, global const int* staged, constant int* table) { *out = *staged + *table; })"));
  const Buffer out(sizeof(int));
  static std::atomic<int> freed;
  freed = 0;

  Temporaries temporaries;
  const TemporaryBlock staged = temporaries.deviceBlock(sizeof(int));
  const TemporaryBlock table = temporaries.constantBlock(std::array{40});
  for (const TemporaryBlock& block : {staged, table}) {
    block.buffer().setDestructorCallback([](cl_mem, void*) { ++freed; });
  }
  const std::weak_ptr pinned = temporaries.pinnedBlock<int>(1);
  (*pinned.lock())[0] = 2;
  Gate gate;
  staged.buffer().write(pinned.lock());
  temporaries.tieTo(kernel.setArguments(out, staged, table).setGlobalSize(1).launch(nonBlocking({gate})));

  letRun();
  EXPECT_EQ(freed, 0);
  EXPECT_FALSE(pinned.expired());
  EXPECT_REFUSED(kernel.launch(), CL_INVALID_ARG_VALUE, "temporary block of an earlier operation");
  gate.open();
  EXPECT_THAT(contentsOf(out), ElementsAre(42));
  EXPECT_TRUE(eventually([&] { return freed == 2 && pinned.expired(); })) << freed;
}

TEST_P(TemporaryBlocks, OutlastTheQueueIfNotTied) {
  const Buffer buffer(sizeof(int));
  std::weak_ptr<Mapping<int>> pinned;
  Gate gate;
  {
    Temporaries temporaries;
    pinned = temporaries.pinnedBlock<int>(1);
    (*pinned.lock())[0] = 9;
    buffer.write(borrow(*pinned.lock()), 0, nonBlocking({gate}));
    const size_t tooMany = device.id().getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>() + 1;
    const auto untouched = std::make_unique_for_overwrite<char[]>(tooMany);
    EXPECT_REFUSED(temporaries.constantBlock(std::span(untouched.get(), tooMany)), CL_INVALID_BUFFER_SIZE, "limit");
  }
  EXPECT_FALSE(pinned.expired());
  gate.open();
  EXPECT_THAT(contentsOf(buffer), ElementsAre(9));
  EXPECT_TRUE(eventually([&] { return pinned.expired(); }));
}

TEST_P(TemporaryBlocks, MayHoldTheLastReferenceToTheirDevice) {
  std::weak_ptr<Mapping<int>> pinned;
  std::optional<Gate> gate;
  {
    const ActiveDevice brief{Device(device.id())};
    Temporaries temporaries;
    pinned = temporaries.pinnedBlock<int>(1024);
    (*pinned.lock())[0] = 1;
    temporaries.tieTo(temporaries.deviceBlock(4096).buffer().write(pinned.lock(), 0, nonBlocking({gate.emplace()})));
  }
  EXPECT_FALSE(pinned.expired());
  gate.reset();
  EXPECT_TRUE(eventually([&] { return pinned.expired(); }));
}

}  // namespace
}  // namespace cruller::host::test
