#include "utests/host/fixture.hpp"

namespace cruller::host::test {
namespace {

const ProgramSource kSource = ProgramSource::fromString(R"(
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void groups(global int* out) { out[get_global_id(0)] = get_group_id(0); }
kernel void mixed(global float* out, global const float* optional, local float* shared, float scale, int2 pair) {
  shared[0] = optional ? *optional : scale;
  *out = shared[0] + pair.y;
})");

/// What a kernel `answer(global int*)` of this source writes.
int answerOf(const ProgramSource& source) {
  const Buffer out(sizeof(int));
  KernelManager().add("answer", source).setArguments(out).setGlobalSize(1).launch();
  return contentsOf(out)[0];
}

std::string logOf(const ProgramSource& source) {
  try {
    static_cast<void>(source.build());
  } catch (const BuildError& error) {
    EXPECT_EQ(error.code(), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(error.what(), AllOf(HasSubstr(source.name()), testing::EndsWith(error.log())));
    return error.log();
  }
  return "it was built";
}

DEVICE_SUITE(Sources);

TEST_P(Sources, TakeAPrefixAPostfixAndOptions) {
  const BuildSettings settings{.prefix = "#define TENS 20 // with no line end \\",
                               .postfix = "kernel void answer(global int* out) { *out = sum(); }",
                               .options = "-D ONES=3"};
  EXPECT_EQ(answerOf(ProgramSource::fromString("int sum(void) { return 100 + TENS + ONES; } // end", settings)), 123);
}

TEST_P(Sources, AreReadAsPeopleSaveThem) {
  const Folder folder;
  folder.save("inner.h", "#define INNER 5\n");
  folder.save("my header.h", "\xEF\xBB\xBF#include \"inner.h\"\r\n");
  const auto path =
      folder.save("answer.cl",
                  "\xEF\xBB\xBF # include \"my header.h\" // beside it\r\n"
                  "#define TWICE(x) \\\r\n  (2 * (x))\r\n"
                  "kernel void answer(global int* out) { *out = TWICE(INNER) + OUTER + 100 * __LINE__; }");
  EXPECT_EQ(answerOf(ProgramSource::fromFile(path, {.options = "-DOUTER=1 -Werror"})), 411);
  EXPECT_EQ(answerOf(ProgramSource::fromFile(path, {.prefix = "\xEF\xBB\xBF\r\n#define OUTER 2\r\n"})), 412);

  using namespace std::string_view_literals;
  EXPECT_REFUSED(ProgramSource::fromFile(folder.save("wide.cl", "\xFF\xFEk\0e\0"sv)), CL_INVALID_VALUE, "UTF-16");
  EXPECT_REFUSED(ProgramSource::fromFile(folder.path / "missing.cl"), CL_INVALID_VALUE, "missing.cl: No such file");
  EXPECT_REFUSED(ProgramSource::fromFile(folder.path), CL_INVALID_VALUE, "Is a directory");
}

TEST_P(Sources, KeepTheirOwnLineNumbersInTheLog) {
  const Folder folder;
  const auto path = folder.save("broken.cl", "\xEF\xBB\xBFkernel void f(void) {\r\n\r\n  inFile = 1;\r\n}\r\n");
  const BuildSettings settings{.prefix = "\n\n\n\nint g(void) { return inPrefix; }\n",
                               .postfix = "\nint h(void) { return inPostfix; }"};
  EXPECT_THAT(logOf(ProgramSource::fromFile(path, settings)),
              AllOf(HasSubstr(path.string() + ":3:3"), HasSubstr("inFile"), HasSubstr("<prefix>:5:"),
                    HasSubstr("<postfix>:2:")));
}

TEST(Logs, GetTheirOwnLineNumbersFromADriverThatIgnoresLineDirectives) {
  const auto source =
      ProgramSource::fromString("a\r\nb\r\nc\r\n", {.prefix = "\n\n\n\nd\n", .postfix = "\ne"}, "own.cl");
  EXPECT_EQ(source.withOwnPlaces("<kernel>:6:22: d\n<kernel>:12:3: c\n<kernel>:17:1: e <kernel>:"),
            "<prefix>:5:22: d\nown.cl:3:3: c\n<postfix>:2:1: e <kernel>:");
}

DEVICE_SUITE(Kernels);

TEST_P(Kernels, CompileOnFirstUse) {
  KernelManager kernels;
  kernels.add("fill", kSource);
  kernels.add("other", kSource, "groups");
  kernels.add("absent", kSource);
  kernels.add("broken", ProgramSource::fromString("not OpenCL C"));
  const Buffer out(8);
  kernels.setArgument("out", out);
  kernels.setArgument("value", 4);
  kernels.setGlobalSize(2);
  EXPECT_FALSE(kernels["fill"].isCompiled());

  kernels["fill"].launch();
  EXPECT_THAT(contentsOf(out), Each(4));
  EXPECT_TRUE(kernels["fill"].isCompiled());
  EXPECT_FALSE(kernels["other"].isCompiled());
  const auto programOf = [&](const char* name) { return kernels[name].handle().getInfo<CL_KERNEL_PROGRAM>()(); };
  EXPECT_EQ(programOf("other"), programOf("fill"));
  EXPECT_THROW(kernels["broken"].launch(), BuildError);
  EXPECT_REFUSED(kernels["absent"].launch(), CL_INVALID_KERNEL_NAME, "kernel absent from <source>");
  EXPECT_REFUSED(kernels["unknown"], CL_INVALID_KERNEL_NAME, "unknown");
  EXPECT_REFUSED(kernels.add("fill", kSource), CL_INVALID_KERNEL_NAME, "already");
}

TEST_P(Kernels, TakeTheLatestSettingForOneOrForAll) {
  KernelManager kernels;
  const Argument out = Argument::create(BufferDescription{6 * sizeof(int)});
  Kernel& fill = kernels.add("fill", kSource).setArgument(1, 7).setGlobalSize(1);
  kernels.setArgument(0, out);
  kernels.setGlobalSize(4);
  kernels.setLocalSize(2);
  kernels.setOffset(2);
  fill.launch();
  EXPECT_THAT(out.read<int>(), ElementsAre(0, 0, 7, 7, 7, 7));
  kernels.add("groups", kSource).launch();
  EXPECT_THAT(out.read<int>(), ElementsAre(0, 0, 0, 0, 1, 1));

  kernels.setArgument("value", 8);
  fill.setGlobalSize(1).setLocalSize(cl::NullRange).setOffset(1).launch();
  kernels["groups"].setLocalSize(1).launch();
  EXPECT_THAT(out.read<int>(), ElementsAre(0, 8, 0, 1, 2, 3));
}

TEST_P(Kernels, TakeEveryKindOfArgumentAndKeepItAlive) {
  KernelManager kernels;
  const Buffer out(sizeof(float));
  const Argument scale(0.5F);
  Kernel& kernel = kernels.add("mixed", kSource).setGlobalSize(1);
  kernel.setArguments(out, nullptr, Argument::create(LocalDescription{4}), scale, cl_int2{{1, 2}}).launch();
  EXPECT_THAT(contentsOf<float>(out), ElementsAre(2.5F));
  scale.update(1.5F);
  kernel.launch();
  EXPECT_THAT(contentsOf<float>(out), ElementsAre(3.5F));
  kernel.setArgument("optional", Buffer(std::array{10.0F})).setArgument("shared", cl::Local(8));
  kernel.launch();
  EXPECT_THAT(contentsOf<float>(out), ElementsAre(12.0F));
}

TEST_P(Kernels, TakeImagesAndSamplers) {
  SKIP_WITHOUT_IMAGES();
  KernelManager kernels;
  Kernel& kernel = kernels.add("pick", ProgramSource::fromString(R"(
      kernel void pick(global float* out, read_only image2d_t in, sampler_t how) {
        *out = read_imagef(in, how, (int2)(9, 0)).x;
      })"));
  const Buffer out(sizeof(float));
  const Image image({{CL_R, CL_FLOAT}, {2, 1}});
  image.write(std::array{3.0F, 4.0F});
  const cl::Sampler sampler(device.context(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  kernel.setArguments(out, image, sampler).setGlobalSize(1);
  EXPECT_REFUSED(kernel.setArgument("in", out), CL_INVALID_ARG_VALUE, "cannot take a buffer");
  EXPECT_REFUSED(kernel.setArgument("in", Image({{CL_R, CL_FLOAT}, {2, 2, 2}})), CL_INVALID_ARG_VALUE, "another type");
  EXPECT_REFUSED(kernel.setArgument("out", image), CL_INVALID_ARG_VALUE, "cannot take an image");
  EXPECT_REFUSED(kernel.setArgument("out", sampler), CL_INVALID_ARG_VALUE, "cannot take a sampler");
  EXPECT_REFUSED(kernel.setArgument("how", cl_ulong{1}), CL_INVALID_ARG_VALUE, "cannot take a value");
  kernel.launch();
  EXPECT_THAT(contentsOf<float>(out), ElementsAre(4.0F));
}

TEST_P(Kernels, RefuseAnIncompleteLaunchAndSayWhatIsMissing) {
  KernelManager kernels;
  const Buffer out(std::array{-1.0F});
  Kernel& kernel =
      kernels.add("mixed", kSource).setArgument(0, out).setArgument(1, nullptr).setArgument(2, cl::Local(4));
  EXPECT_REFUSED(kernel.launch(), CL_INVALID_KERNEL_ARGS,
                 "kernel mixed has no value for argument 3 (float scale), argument 4 (int2 pair)");
  kernel.setArgument("scale", 1.0F).setArgument("pair", cl_int2{});
  EXPECT_REFUSED(kernel.launch(), CL_INVALID_GLOBAL_WORK_SIZE, "no global size");
  EXPECT_REFUSED(kernel.setGlobalSize(1).setLocalSize({1, 1}).launch(), CL_INVALID_WORK_DIMENSION, "a 2D local size");
  kernels.setArgument("scale", out);
  EXPECT_REFUSED(kernel.setLocalSize(1).launch(), CL_INVALID_ARG_VALUE, "(float scale) of kernel mixed cannot take");
  EXPECT_THAT(contentsOf<float>(out), ElementsAre(-1.0F));
}

TEST_P(Kernels, RefuseAWrongArgumentAndKeepTheOldOne) {
  KernelManager kernels;
  const Buffer out(sizeof(int));
  const Buffer other(sizeof(int));
  Kernel& fill = kernels.add("fill", kSource).setArguments(out, 5).setGlobalSize(1);
  EXPECT_REFUSED(fill.setArgument("valeu", 1), CL_INVALID_ARG_INDEX, "kernel fill has no argument valeu");
  EXPECT_REFUSED(fill.setArgument(2, 1), CL_INVALID_ARG_INDEX, "no argument 2");
  EXPECT_REFUSED(fill.setArgument("out", cl_ulong{8}), CL_INVALID_ARG_VALUE, "cannot take a value");
  EXPECT_REFUSED(fill.setArgument("out", cl::Local(8)), CL_INVALID_ARG_VALUE, "cannot take local memory");
  EXPECT_REFUSED(fill.setArgument("value", cl_long{1}), CL_INVALID_ARG_SIZE, "(int value) of kernel fill");
  EXPECT_REFUSED(fill.setArguments(other, 1.0F), CL_INVALID_ARG_VALUE, "cannot take a floating-point number");
  EXPECT_REFUSED(fill.setArguments(other), CL_INVALID_KERNEL_ARGS, "takes 2 arguments, not 1");
  EXPECT_REFUSED(fill.setArgument("out", Buffer(4, CL_MEM_READ_WRITE, Device(device.id()))), CL_INVALID_ARG_VALUE,
                 "another context");
  fill.launch();
  EXPECT_THAT(contentsOf(out), ElementsAre(5));
}

TEST_P(Kernels, WaitForTheirWaitList) {
  KernelManager kernels(withQueue());
  const Buffer out(std::array{0});
  Gate gate;
  const cl::Event event =
      kernels.add("fill", kSource).setArguments(out, 1).setGlobalSize(1).launch(nonBlocking({gate}));
  letRun();
  EXPECT_TRUE(isPending(event));
  gate.open();
  EXPECT_THAT(Argument(out).read<int>({event}), ElementsAre(1));
}

}  // namespace
}  // namespace cruller::host::test
