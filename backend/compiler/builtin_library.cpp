#include "backend/compiler/builtin_library.hpp"

#include <algorithm>
#include <span>

#include "backend/compiler/builtin_pack.hpp"
#include "backend/compiler/embedded.hpp"
#include "support/text.hpp"

namespace cruller::compiler {
namespace {

std::optional<Builtin> findInSet(std::string_view set, std::string_view signature) {
  const std::string_view pack = embedded::builtinLibrary();
  const auto* count = reinterpret_cast<const uint32_t*>(pack.data());
  const std::span entries(reinterpret_cast<const PackEntry*>(count + 1), *count);
  const auto keyOf = [&](const PackEntry& entry) { return pack.substr(entry.keyOffset, entry.keyBytes); };
  const std::string key = format("{}:{}", set, signature);
  const auto entry = std::ranges::lower_bound(entries, key, {}, keyOf);
  if (entry == entries.end() || keyOf(*entry) != key) return std::nullopt;
  return Builtin{keyOf(*entry), pack.substr(entry->pieceOffset, entry->pieceBytes)};
}

std::optional<Builtin> findExact(const Signature& signature, std::string_view targetSet) {
  const std::string text = signature.text();
  constexpr std::string_view kLibclcPrefix = "__libclc_";
  if (text.starts_with(kLibclcPrefix)) return findInSet(kLibclcSet, text.substr(kLibclcPrefix.size()));
  for (const std::string_view set : {targetSet, kCommonSet, kLibclcSet}) {
    if (std::optional<Builtin> builtin = findInSet(set, text)) return builtin;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Builtin> findBuiltin(const Signature& signature, std::string_view targetSet) {
  std::optional<Builtin> builtin = findExact(signature, targetSet);
  if (const std::optional<Signature> lane = builtin ? std::nullopt : signature.lane()) {
    builtin = findExact(*lane, targetSet);
    if (builtin) builtin->perLane = true;
  }
  return builtin;
}

}  // namespace cruller::compiler
