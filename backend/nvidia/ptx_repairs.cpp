#include "backend/nvidia/ptx_repairs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include "support/text.hpp"

namespace cruller::backend::nvidia {

using namespace llvm;

namespace {

using Parts = SmallVector<StringRef>;

/// Zero for anything that is not a register.
unsigned registerBits(StringRef operand) {
  return operand.starts_with("%rs") ? 16 : operand.starts_with("%rd") ? 64 : operand.starts_with("%r") ? 32 : 0;
}

/// A store may take the low bits of a wider register. Where float arithmetic wrote that register, the assembler
/// converts the number instead, unless it passes through an integer register.
std::string typeNarrowStore(StringRef line) {
  // The instruction up to its values, their size, and the values.
  static const Regex store(R"(^(.*\.b(8|16|32)[[:space:]].*\], \{?)([^};]*)(.*))");
  Parts parts;
  if (!store.match(line, &parts)) return line.str();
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
  return moves.empty() ? line.str()
                       : format("\t{{{}{}{}{} }}", moves, parts[1].str(), join(values, ", "), parts[4].str());
}

/// A move may take a register apart. Unless the high half comes from a shift, the assembler can mistake it for the
/// whole: it regroups the high half of a product with later factors, and skips the extension of a narrow load.
std::string shiftOutHalves(StringRef line) {
  static const Regex unpacking(R"(\{(_|%rs?[0-9]+), (%rs?[0-9]+)\}, (%rd?[0-9]+);)");
  Parts parts;
  if (!unpacking.match(line, &parts)) return line.str();
  const unsigned bits = registerBits(parts[3]);
  const auto lowHalfInto = [&](StringRef half) {
    return half == "_" ? "" : format(" cvt.u{}.u{} {}, %whole;", bits / 2, bits, half.str());
  };
  return format("\t{{ .reg .u{0} %whole; mov.b{0} %whole, {1};{2} shr.u{0} %whole, %whole, {3};{4} }}", bits,
                parts[3].str(), lowHalfInto(parts[1]), bits / 2, lowHalfInto(parts[2]));
}

/// The assembler makes a choice between zero and one or minus one from the condition alone, even if the zero is
/// negative. It may also find that registers hold those, so only some other constant makes a choice of floats safe.
std::string selectBits(StringRef line) {
  const auto [opcode, operands] = getToken(line);
  const bool isSafe = any_of(split(operands, ", "), [](StringRef operand) {
    return operand.starts_with("0f") && !is_contained({"0f80000000", "0f3F800000", "0fBF800000"}, operand);
  });
  return isSafe ? line.str() : format("\tselp.b32{}", operands.str());
}

/// The registers that something other than floating-point arithmetic uses.
StringSet<> registersUsedAsBits(ArrayRef<std::string> lines) {
  StringSet<> registers;
  for (const StringRef line : lines) {
    const auto [opcode, operands] = getToken(line);
    if (opcode.rsplit('.').second.starts_with('f')) continue;
    Parts names;
    SplitString(operands, names, " \t,;[]{}+");
    registers.insert_range(names);
  }
  return registers;
}

/// Where the bits of a negated float are compared with zero, the assembler can negate an integer instead, and so lose
/// the sign of a zero. Only arithmetic gets a change of sign for free, so the rest may as well have it made in bits.
std::string changeSignInBits(StringRef line, const StringSet<>& usedAsBits) {
  static const Regex change(R"((neg|abs)(\.ftz)?\.f(32|64)[[:space:]]+(%[a-z0-9]+), (%[a-z0-9]+);)");
  Parts parts;
  if (!change.match(line, &parts) || !usedAsBits.contains(parts[4])) return line.str();
  const bool negates = parts[1] == "neg";
  const uint64_t sign = uint64_t{1} << (registerBits(parts[4]) - 1);
  return format("\t{}.b{} {}, {}, {:#x};", negates ? "xor" : "and", parts[3].str(), parts[4].str(), parts[5].str(),
                negates ? sign : sign - 1);
}

}  // namespace

std::string repairForAssembler(std::string_view ptx) {
  std::vector<std::string> lines;
  for (const StringRef line : split(ptx, '\n')) {
    const StringRef instruction = line.ltrim();
    lines.push_back(instruction.starts_with("st.")        ? typeNarrowStore(line)
                    : instruction.starts_with("mov.b")    ? shiftOutHalves(line)
                    : instruction.starts_with("selp.f32") ? selectBits(line)
                                                          : line.str());
  }
  const StringSet<> usedAsBits = registersUsedAsBits(lines);
  std::string result;
  for (const StringRef line : lines) {
    const bool changesSign = line.ltrim().starts_with("neg.") || line.ltrim().starts_with("abs.");
    result += changesSign ? changeSignInBits(line, usedAsBits) : line.str();
    result += '\n';
  }
  return result;
}

}  // namespace cruller::backend::nvidia
