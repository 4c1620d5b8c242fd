#include "records/capture.hpp"

#include <zlib.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "backend/compiler/archive.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cruller::records {
namespace {

using Json = nlohmann::json;
using Argument = Capture::Argument;

constexpr uint32_t kVersion = 1;
constexpr size_t kHeaderBytes = kCaptureMagic.size() + sizeof kVersion;
constexpr uint64_t kMaxManifestBytes = 4 * kMiB;
constexpr int kCompressionLevel = 1;
// A block of Zstandard takes at least 4 bytes, and gives at most 128 KiB.
constexpr uint64_t kBestCompression = 32 * kKiB;

constexpr std::array<std::string_view, 3> kUnitKinds{"source", "spirv", "binary"};
constexpr std::array<std::string_view, 5> kArgumentKinds{"value", "memory", "null", "local", "sampler"};

struct Section {
  uint64_t bytes = 0;
  std::string frame;
  static void fields(auto& self, auto& archive) { archive(self.bytes, self.frame); }
};

uint32_t checksumOf(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void expect(bool holds, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
}

void expectWellFormed(bool holds, std::string_view problem) {
  if (!holds) throw std::runtime_error(format("the capture is malformed: {}", problem));
}

class Encoder {
 public:
  std::string encode(const Capture& capture) {
    Json manifest{{"kernel", capture.kernel},
                  {"device", capture.device},
                  {"global_offset", capture.globalOffset},
                  {"global_size", capture.globalSize},
                  {"local_size", capture.localSize},
                  {"units", describeAll(capture.units)},
                  {"memories", describeAll(capture.memories)},
                  {"arguments", describeAll(capture.arguments)},
                  {"uses_program_variables", capture.usesProgramVariables},
                  {"follows_pointers", capture.followsPointers}};
    sections_[0] = compress(manifest.dump(1, ' ', false, Json::error_handler_t::replace));
    std::string bytes = std::string(kCaptureMagic) + compiler::Writer()(kVersion, sections_).take();
    return bytes += compiler::Writer()(checksumOf(bytes)).take();
  }

 private:
  static Section compress(std::string_view bytes) {
    std::string frame(ZSTD_compressBound(bytes.size()), 0);
    const size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), kCompressionLevel);
    expect(ZSTD_isError(size) == 0, ZSTD_getErrorName(size));
    return {bytes.size(), frame.substr(0, size)};
  }

  size_t add(std::string_view bytes) {
    sections_.push_back(compress(bytes));
    return sections_.size() - 1;
  }

  Json describeAll(const auto& parts) {
    Json list = Json::array();
    for (const auto& part : parts) list.push_back(describe(part));
    return list;
  }

  static Json describe(const Capture::Unit::Constant& constant) {
    return {{"id", constant.id}, {"value", constant.value}};
  }

  Json describe(const Capture::Unit& unit) {
    return {{"kind", kUnitKinds[static_cast<size_t>(unit.kind)]},
            {"contents", add(unit.contents)},
            {"options", unit.options},
            {"constants", describeAll(unit.constants)}};
  }

  Json describe(const Capture::Memory& memory) {
    Json entry{{"before", add(memory.before)}, {"shared", memory.isShared}};
    if (memory.after) entry["after"] = *memory.after == memory.before ? entry["before"] : Json(add(*memory.after));
    if (const auto& image = memory.image) {
      entry["image"] = {{"type", image->type},
                        {"channel_order", image->channelOrder},
                        {"channel_type", image->channelType},
                        {"pixel_bytes", image->pixelBytes},
                        {"size", image->size}};
    }
    return entry;
  }

  Json describe(const Argument& argument) {
    Json entry{
        {"kind", kArgumentKinds[static_cast<size_t>(argument.kind)]}, {"name", argument.name}, {"type", argument.type}};
    switch (argument.kind) {
      case Argument::Kind::Value: entry["value"] = add(argument.value); break;
      case Argument::Kind::Memory:
        entry.update({{"memory", argument.memory}, {"offset", argument.offset}, {"bytes", argument.bytes}});
        break;
      case Argument::Kind::Local: entry["bytes"] = argument.bytes; break;
      case Argument::Kind::Sampler:
        entry.update({{"normalized", argument.sampler.isNormalized},
                      {"addressing", argument.sampler.addressing},
                      {"filter", argument.sampler.filter}});
        break;
      case Argument::Kind::Null: break;
    }
    return entry;
  }

  std::vector<Section> sections_{1};
};

class Decoder {
 public:
  explicit Decoder(std::vector<Section> sections) : sections_(std::move(sections)) {}

  Capture decode() {
    expectWellFormed(!sections_.empty() && sections_[0].bytes <= kMaxManifestBytes,
                     "it has no manifest of a sane size");
    const Json manifest = Json::parse(contents(0));
    manifest.at("kernel").get_to(capture_.kernel);
    manifest.at("device").get_to(capture_.device);
    manifest.at("global_offset").get_to(capture_.globalOffset);
    manifest.at("global_size").get_to(capture_.globalSize);
    manifest.at("local_size").get_to(capture_.localSize);
    manifest.at("uses_program_variables").get_to(capture_.usesProgramVariables);
    manifest.at("follows_pointers").get_to(capture_.followsPointers);
    const size_t dimensions = capture_.globalSize.size();
    expectWellFormed(dimensions >= 1 && dimensions <= 3 && capture_.globalOffset.size() == dimensions &&
                         (capture_.localSize.empty() || capture_.localSize.size() == dimensions),
                     "its range does not have 1 to 3 dimensions throughout");
    for (const Json& entry : manifest.at("units")) read(entry, capture_.units.emplace_back());
    expectWellFormed(!capture_.units.empty(), "it has no program");
    for (const Json& entry : manifest.at("memories")) read(entry, capture_.memories.emplace_back());
    for (const Json& entry : manifest.at("arguments")) read(entry, capture_.arguments.emplace_back());
    return std::move(capture_);
  }

 private:
  /// A few bytes can stand for any number, and be named many times, so each use is weighed before it is unpacked.
  std::string contents(uint64_t index) {
    expectWellFormed(index < sections_.size(), "it refers to a section that it lacks");
    const Section& section = sections_[index];
    expectWellFormed(ZSTD_getFrameContentSize(section.frame.data(), section.frame.size()) == section.bytes &&
                         section.bytes / kBestCompression <= section.frame.size(),
                     "a section is not of the size that it claims");
    expect(section.bytes <= room_, "the capture is too large for this machine's memory");
    room_ -= section.bytes;
    std::string bytes(section.bytes, 0);
    expectWellFormed(
        ZSTD_decompress(bytes.data(), bytes.size(), section.frame.data(), section.frame.size()) == bytes.size(),
        "a section cannot be unpacked");
    return bytes;
  }

  template <typename Kind, size_t kCount>
  static Kind kindOf(const Json& entry, const std::array<std::string_view, kCount>& names) {
    const auto found = std::ranges::find(names, entry.at("kind").get<std::string>());
    expectWellFormed(found != names.end(), "it has a part of an unknown kind");
    return static_cast<Kind>(found - names.begin());
  }

  void read(const Json& entry, Capture::Unit& unit) {
    unit.kind = kindOf<Capture::Unit::Kind>(entry, kUnitKinds);
    unit.contents = contents(entry.at("contents"));
    entry.at("options").get_to(unit.options);
    for (const Json& constant : entry.at("constants"))
      unit.constants.push_back({constant.at("id"), constant.at("value")});
  }

  void read(const Json& entry, Capture::Memory& memory) {
    memory.before = contents(entry.at("before"));
    if (entry.contains("after")) memory.after = contents(entry.at("after"));
    expectWellFormed(!memory.before.empty() && (!memory.after || memory.after->size() == memory.before.size()),
                     "a memory is empty, or changes its size");
    entry.at("shared").get_to(memory.isShared);
    if (!entry.contains("image")) return;
    const Json& image = entry.at("image");
    memory.image = {image.at("type"), image.at("channel_order"), image.at("channel_type"), image.at("pixel_bytes"),
                    image.at("size").get<Size3>()};
    expectWellFormed(Saturating(volume(memory.image->size)) * memory.image->pixelBytes == memory.before.size(),
                     "an image's pixels do not match its size");
  }

  void read(const Json& entry, Argument& argument) {
    argument.kind = kindOf<Argument::Kind>(entry, kArgumentKinds);
    entry.at("name").get_to(argument.name);
    entry.at("type").get_to(argument.type);
    switch (argument.kind) {
      case Argument::Kind::Value: argument.value = contents(entry.at("value")); break;
      case Argument::Kind::Memory:
        entry.at("memory").get_to(argument.memory);
        entry.at("offset").get_to(argument.offset);
        entry.at("bytes").get_to(argument.bytes);
        expectWellFormed(
            argument.memory < capture_.memories.size() &&
                Saturating(argument.offset) + argument.bytes <= capture_.memories[argument.memory].before.size(),
            "an argument lies outside its memory");
        break;
      case Argument::Kind::Local: entry.at("bytes").get_to(argument.bytes); break;
      case Argument::Kind::Sampler:
        argument.sampler = {entry.at("normalized"), entry.at("addressing"), entry.at("filter")};
        break;
      case Argument::Kind::Null: break;
    }
  }

  std::vector<Section> sections_;
  uint64_t room_ = usableMemoryBytes() / 2;
  Capture capture_;
};

}  // namespace

std::string encodeCapture(const Capture& capture) { return Encoder().encode(capture); }

Capture decodeCapture(std::string_view bytes) {
  expect(bytes.starts_with(kCaptureMagic), "it is not a Cruller capture");
  uint32_t version = 0;
  expect(compiler::Reader(bytes.substr(kCaptureMagic.size(), sizeof version))(version).complete(),
         "the capture is cut short");
  expect(version == kVersion,
         format("the capture has format version {}, and this Cruller reads version {}", version, kVersion));
  const std::string_view covered = bytes.substr(0, std::max(kHeaderBytes, bytes.size() - sizeof(uint32_t)));
  uint32_t checksum = 0;
  expect(compiler::Reader(bytes.substr(covered.size()))(checksum).complete() && checksum == checksumOf(covered),
         "the capture is damaged or cut short: its checksum does not match");
  std::vector<Section> sections;
  expectWellFormed(compiler::Reader(covered.substr(kHeaderBytes))(sections).complete(), "its sections do not fill it");
  try {
    return Decoder(std::move(sections)).decode();
  } catch (const Json::exception& error) {
    throw std::runtime_error(format("the capture's manifest is malformed: {}", error.what()));
  }
}

}  // namespace cruller::records
