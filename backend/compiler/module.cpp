#include "backend/compiler/module.hpp"

namespace cruller::compiler {

void CodeStore::add(Entry entry) {
  const std::scoped_lock lock(mutex_);
  code_.emplace(entry.key, std::move(entry.code));
}

std::optional<std::string> CodeStore::find(const Digest& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = code_.find(key);
  return found == code_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<CodeStore::Entry> CodeStore::entries() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Entry> entries;
  entries.reserve(code_.size());
  for (const auto& [key, code] : code_) entries.push_back({key, code});
  return entries;
}

}  // namespace cruller::compiler
