#include "backend/nvidia/narrow_stores.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "support/text.hpp"

namespace cruller::backend::nvidia {

using namespace llvm;

namespace {

/// Zero for anything that is not a register.
unsigned registerBits(StringRef operand) {
  return operand.starts_with("%rs") ? 16 : operand.starts_with("%rd") ? 64 : operand.starts_with("%r") ? 32 : 0;
}

}  // namespace

std::string typeNarrowStores(std::string_view ptx) {
  // The instruction up to its values, their size, and the values.
  const Regex store(R"(^(.*\.b(8|16|32)[[:space:]].*\], \{?)([^};]*)(.*))");
  std::string result;
  for (const StringRef line : split(ptx, '\n')) {
    SmallVector<StringRef> parts;
    if (!line.ltrim().starts_with("st.") || !store.match(line, &parts)) {
      result.append(line) += '\n';
      continue;
    }
    std::string moves;
    SmallVector<std::string> values;
    for (const StringRef value : split(parts[3], ", ")) {
      const unsigned bits = registerBits(value);
      if (bits <= std::stoul(parts[2].str())) {
        values.push_back(value.str());
        continue;
      }
      values.push_back(format("%bits{}", values.size()));
      moves += format(" .reg .u{0} {1}; mov.b{0} {1}, {2};", bits, values.back(), value.str());
    }
    result += moves.empty() ? line.str()
                            : format("\t{{{}{}{}{} }}", moves, parts[1].str(), join(values, ", "), parts[4].str());
    result += '\n';
  }
  return result;
}

}  // namespace cruller::backend::nvidia
