#include "utests/host/fixture.hpp"

namespace cruller::host::test {
namespace {

using Resident = ResidentImage<cl_uint>;
using Values = std::vector<cl_uint>;

constexpr Extent kSize{5, 3};
constexpr size_t kCount = 15;

/// Kernels that give the same results for images held either way. `bump` exists only for buffers.
KernelManager kernelsFor(const Device& device, bool usesImages = false) {
  const char* buffers = R"(
      #define AT [get_global_id(1) * get_global_size(0) + get_global_id(0)]
      kernel void bump(global uint* image) { image AT += 1; }
      kernel void derive(global const uint* in, global uint* out) { out AT = 3 * in AT + 1; })";
  const char* images = R"(
      kernel void derive(read_only image2d_t in, write_only image2d_t out) {
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(out, at, 3 * read_imageui(in, at) + 1);
      })";
  KernelManager kernels(device);
  for (const char* name : {"bump", "derive"})
    kernels.add(name, ProgramSource::fromString(usesImages ? images : buffers));
  kernels.setGlobalSize({kSize.width, kSize.height});
  return kernels;
}

Values valuesOf(const Resident& image) {
  const Pixels<const cl_uint> pixels = image.read();
  return {pixels.begin(), pixels.end()};
}

std::pair<size_t, size_t> transfersOf(const Resident& image) {
  return {image.transfers().uploads, image.transfers().downloads};
}

/// An image beside what it should hold, where that should be, and the fewest transfers that get it there.
struct Modelled {
  void onHost(Access access) {
    if (access != Access::Overwrite && !isOnHost) ++transfers.second;
    isOnHost = true;
    if (access != Access::Read) isOnDevice = false;
  }

  void onDevice(Access access, const Device& device) {
    if (std::exchange(context, device.context()()) != device.context()()) {
      onHost(Access::Read);
      isOnDevice = false;
    }
    if (access != Access::Overwrite && !isOnDevice) ++transfers.first;
    isOnDevice = true;
    if (access != Access::Read) isOnHost = false;
  }

  Resident image;
  Values values = Values(kCount);
  std::pair<size_t, size_t> transfers{};
  bool isOnHost = true;
  bool isOnDevice = false;
  cl_context context = nullptr;
};

/// Random host accesses and launches that do not block, in all of these queues.
void followModel(const std::vector<Device>& devices, bool usesImages) {
  std::vector<KernelManager> managers;
  for (const Device& device : devices) managers.push_back(kernelsFor(device, usesImages));
  const auto format = usesImages ? std::optional(cl::ImageFormat(CL_R, CL_UNSIGNED_INT32)) : std::nullopt;
  std::vector<Modelled> images;
  for (int count = 0; count < 3; ++count) images.push_back({Resident(kSize, format)});

  std::mt19937 random(1);
  for (int step = 0; step < 600; ++step) {
    SCOPED_TRACE(step);
    std::ranges::shuffle(images, random);
    Modelled& subject = images[0];
    Modelled& input = images[1];
    // The last is in another context, where every visit costs transfers.
    KernelManager& kernels = random() % 16 == 0 ? managers.back() : managers[random() % (managers.size() - 1)];
    const auto choice = random() % 8;
    if (choice == 0) {
      ASSERT_EQ(valuesOf(subject.image), subject.values);
      subject.onHost(Access::Read);
    } else if (choice == 1) {
      subject.image.modify()(2, 1) = subject.values[7] = static_cast<cl_uint>(random());
      subject.onHost(Access::Modify);
    } else if (choice == 2) {
      subject.values = counting(kCount, static_cast<cl_uint>(random()));
      std::ranges::copy(subject.values, subject.image.overwrite().begin());
      subject.onHost(Access::Overwrite);
    } else if (choice == 3 && !usesImages) {
      kernels["bump"].setArguments(subject.image).launch(nonBlocking());
      for (cl_uint& value : subject.values) ++value;
      subject.onDevice(Access::Modify, kernels.device());
    } else {
      const bool isDeclared = random() % 2 == 0;
      const Binding out = isDeclared ? Binding(subject.image.as(Access::Overwrite)) : subject.image;
      kernels["derive"].setArguments(input.image, out).launch(nonBlocking());
      std::ranges::transform(input.values, subject.values.begin(), [](cl_uint value) { return 3 * value + 1; });
      input.onDevice(Access::Read, kernels.device());
      subject.onDevice(isDeclared ? Access::Overwrite : Access::Modify, kernels.device());
    }
    for (const Modelled& each : images) ASSERT_EQ(transfersOf(each.image), each.transfers);
  }
  for (const Modelled& each : images) EXPECT_EQ(valuesOf(each.image), each.values);
}

DEVICE_SUITE(ResidentImages);

TEST_P(ResidentImages, FollowTheModelInBuffers) {
  const auto supported = device.id().getInfo<CL_DEVICE_QUEUE_PROPERTIES>();
  followModel({device, withQueue(supported & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), Device(allDevices()[0])}, false);
}

TEST_P(ResidentImages, FollowTheModelInImages) {
  SKIP_WITHOUT_IMAGES();
  followModel({device, withQueue(), Device(device.id())}, true);
}

TEST_P(ResidentImages, MoveNothingThatIsCurrent) {
  Resident image(kSize, counting<cl_uint>(kCount));
  // A change behind the image's back shows whether a transfer really happens, whatever it counts.
  const Buffer copy(image.handOut(Access::Read).memory);
  copy.clear();
  EXPECT_EQ(valuesOf(image), counting<cl_uint>(kCount));
  kernelsFor(device)["bump"].setArguments(image).launch();
  EXPECT_THAT(valuesOf(image), Each(1U));
}

TEST_P(ResidentImages, OrderReadersAndWritersAcrossQueues) {
  KernelManager first = kernelsFor(device);
  KernelManager second = kernelsFor(withQueue());
  KernelManager third = kernelsFor(withQueue());
  const Resident image(kSize);
  const Resident derived(kSize);
  Gate writerGate;
  Gate readerGate;
  const cl::Event written = first["bump"].setArguments(image).launch(nonBlocking({writerGate}));
  EXPECT_EQ(image.producer()(), written());
  const cl::Event read = second["derive"].setArguments(image, derived).launch(nonBlocking());
  letRun();
  EXPECT_TRUE(isPending(read));

  second["derive"].launch(nonBlocking({readerGate}));
  const cl::Event rewritten = third["bump"].setArguments(image).launch(nonBlocking());
  writerGate.open();
  read.wait();
  letRun();
  EXPECT_TRUE(isPending(rewritten));
  readerGate.open();
  EXPECT_THAT(valuesOf(derived), Each(4U));
  EXPECT_THAT(valuesOf(image), Each(2U));
}

TEST_P(ResidentImages, KeepTheirPixelsForAPendingUpload) {
  KernelManager kernels = kernelsFor(device);
  const Resident first(kSize);
  const Resident second(kSize);
  Resident rewritten(kSize, Values(kCount, 1));
  Gate gate;
  Buffer(4).clear(nonBlocking({gate}));
  kernels["derive"].setArguments(Resident(kSize, Values(kCount, 2)), first).launch(nonBlocking());
  kernels["derive"].setArguments(rewritten, second).launch(nonBlocking());
  const std::jthread opener([&] {
    letRun();
    gate.open();
  });
  std::ranges::fill(rewritten.overwrite(), 9);
  EXPECT_THAT(valuesOf(first), Each(7U));
  EXPECT_THAT(valuesOf(second), Each(4U));
}

TEST_P(ResidentImages, AdoptAndHandOutTheirMemory) {
  const Buffer buffer(kCount * sizeof(cl_uint), CL_MEM_READ_WRITE, withQueue());
  Gate gate;
  const cl::Event filled = buffer.write(Values(kCount, 6), 0, nonBlocking({gate}));
  Resident image = Resident::adopt(buffer, kSize, filled);
  const DeviceCopy copy = image.handOut(Access::Modify);
  EXPECT_EQ(copy.memory(), buffer());
  EXPECT_THAT(copy.waitList, ElementsAre(testing::Property(&cl::Event::get, filled())));
  image.usedBy(Access::Modify, buffer.write(Values{1}, 0, nonBlocking(copy.waitList)));
  gate.open();
  EXPECT_EQ(image.read()(0, 0), 1U);
  EXPECT_EQ(image.read()(4, 2), 6U);
  EXPECT_EQ(transfersOf(image), std::pair(size_t{0}, size_t{1}));

  Buffer(image.handOut(Access::Overwrite).memory).clear(nonBlocking());
  EXPECT_THAT(valuesOf(image), Each(0U));
  EXPECT_REFUSED(Resident::adopt(buffer, {5, 4}), CL_INVALID_VALUE, "80 bytes on the host but 60 on the device");

  SKIP_WITHOUT_IMAGES();
  const Image picture({{CL_R, CL_UNSIGNED_INT32}, kSize});
  picture.write(counting<cl_uint>(kCount));
  EXPECT_EQ(valuesOf(Resident::adopt(picture, kSize)), counting<cl_uint>(kCount));
  EXPECT_REFUSED(Resident::adopt(picture, {3, 5}), CL_INVALID_IMAGE_SIZE, "is 5x3x1, not 3x5x1");
}

TEST_P(ResidentImages, LoseNothingToARefusal) {
  KernelManager kernels = kernelsFor(device);
  const Resident in(kSize);
  Resident out(kSize, Values(kCount, 8));
  Kernel& derive = kernels["derive"].setArguments(in, out.as(Access::Overwrite));
  {
    const Pixels<cl_uint> pixels = out.modify();
    EXPECT_REFUSED(derive.launch(), CL_INVALID_OPERATION, "still writing");
  }
  EXPECT_THROW(derive.setLocalSize({1 << 20, 1}).launch(), Error);
  EXPECT_THAT(valuesOf(out), Each(8U));
  EXPECT_REFUSED(Resident(kSize, Values(3)), CL_INVALID_VALUE, "3 pixels do not make an image of 5x3x1");
  EXPECT_REFUSED(Resident({0, 3}), CL_INVALID_IMAGE_SIZE, "0x3x1");
  EXPECT_REFUSED(Resident({SIZE_MAX, 3}), CL_INVALID_VALUE, "overflows");
}

TEST_P(ResidentImages, ReportAFailedProducerUntilOverwritten) {
  KernelManager kernels = kernelsFor(device);
  Gate producer;
  Resident image = Resident::adopt(Buffer(kCount * sizeof(cl_uint)), kSize, producer);
  producer.open(CL_OUT_OF_RESOURCES);
  EXPECT_REFUSED(image.read(), CL_OUT_OF_RESOURCES, "produces the resident image");
  EXPECT_REFUSED(kernels["bump"].setArguments(image).launch(), CL_OUT_OF_RESOURCES, "produces the resident image");
  std::ranges::fill(image.overwrite(), 2);
  kernels["bump"].launch();
  EXPECT_THAT(valuesOf(image), Each(3U));
}

TEST_P(ResidentImages, GoToEachThreadsActiveDevice) {
  Resident image(kSize, Values(kCount, 5));
  const auto isOn = [&](const Device& where) { return where.reaches(image.handOut(Access::Modify).memory); };
  EXPECT_TRUE(isOn(device));
  std::jthread([&] {
    const Device usual = activeDevice();
    EXPECT_EQ(usual.id()(), allDevices()[0]());
    EXPECT_NE(usual.context()(), device.context()());
    {
      const Device own(device.id());
      const ActiveDevice scope(own);
      EXPECT_TRUE(isOn(own));
    }
    EXPECT_TRUE(isOn(usual));
  }).join();
  EXPECT_TRUE(isOn(device));
  EXPECT_THAT(valuesOf(image), Each(5U));
}

}  // namespace
}  // namespace cruller::host::test
