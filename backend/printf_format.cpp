#include "backend/printf_format.hpp"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>

#include "backend/abi.h"
#include "support/processor.hpp"

namespace cruller::backend {
namespace {

// Longer widths and precisions could only exhaust memory.
constexpr size_t kMaxDigits = 5;

std::string_view take(std::string_view& bytes, size_t count) {
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(taken.size());
  return taken;
}

std::string_view takeAnyOf(std::string_view& text, std::string_view letters, size_t most = SIZE_MAX) {
  return take(text, std::min(text.find_first_not_of(letters), most));
}

std::string_view takeText(std::string_view& bytes) {
  const std::string_view text = take(bytes, bytes.find('\0'));
  take(bytes, 1);
  return text;
}

template <typename T>
T takeNumber(std::string_view& bytes, size_t size = sizeof(T)) {
  T number{};
  take(bytes, size).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

struct Conversion {
  std::string_view written;
  std::string_view options;  ///< The percent sign, flags, width and precision, which C shares.
  std::string_view length;
  char letter = 0;  ///< Zero when malformed.
};

/// Reads %[flags][width][.precision][vN][length]letter.
Conversion takeConversion(std::string_view& format) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string_view start = format;
  const auto taken = [&] { return start.substr(0, start.size() - format.size()); };
  Conversion conversion;
  take(format, 1);
  takeAnyOf(format, "-+ #0");
  takeAnyOf(format, kDigits, kMaxDigits);
  if (!takeAnyOf(format, ".", 1).empty()) takeAnyOf(format, kDigits, kMaxDigits);
  conversion.options = taken();
  if (!takeAnyOf(format, "v", 1).empty()) takeAnyOf(format, kDigits, 2);
  conversion.length = takeAnyOf(format, "hlz", 2);
  if (const std::string_view letter = takeAnyOf(format, "diouxXfFeEgGaAcsp%", 1); !letter.empty()) {
    conversion.letter = letter[0];
  }
  conversion.written = taken();
  return conversion;
}

bool takesValue(const Conversion& conversion) { return conversion.letter != 0 && conversion.letter != '%'; }

template <typename T>
void print(std::string& out, const Conversion& conversion, const char* length, T value) {
  const std::string format = std::string(conversion.options) + length + conversion.letter;
  const size_t start = out.size();
  const int count = std::max(0, std::snprintf(nullptr, 0, format.c_str(), value));
  out.resize(start + count);
  std::snprintf(out.data() + start, count + 1, format.c_str(), value);
}

double toDouble(uint64_t bits, unsigned bytes) {
  if (bytes == 2) return static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  return bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

void printInteger(std::string& out, const Conversion& conversion, uint64_t bits, unsigned bytes) {
  // Scalars arrive promoted to int.
  if (conversion.length == "hh" || conversion.length == "h")
    bytes = std::min<unsigned>(bytes, 3 - conversion.length.size());
  const unsigned unused = 64 - (8 * std::clamp(bytes, 1U, 8U));
  if (conversion.letter == 'c') {
    print(out, conversion, "", static_cast<int>(bits));
  } else if (conversion.letter == 'p') {
    print(out, conversion, "", std::bit_cast<void*>(bits));
  } else if (conversion.letter == 'd' || conversion.letter == 'i') {
    print(out, conversion, "l", static_cast<int64_t>(bits << unused) >> unused);
  } else {
    print(out, conversion, "l", bits << unused >> unused);
  }
}

void printValue(std::string& out, const Conversion& conversion, std::string_view& record) {
  const auto value = takeNumber<abi::PrintfValue>(record);
  std::string_view elements = take(record, size_t{value.elementBytes} * value.elements);
  const std::string text(value.kind == abi::kPrintfText ? takeText(record) : "");
  const bool wantsFloat = std::string_view("fFeEgGaA").contains(conversion.letter);
  if (conversion.letter == 's' && value.kind == abi::kPrintfText) {
    print(out, conversion, "", text.c_str());
  } else if (elements.empty() || conversion.letter == 's' || wantsFloat != (value.kind == abi::kPrintfFloat)) {
    out += conversion.written;
  } else {
    for (const char* separator = ""; !elements.empty(); separator = ",") {
      out += separator;
      const auto bits = takeNumber<uint64_t>(elements, value.elementBytes);
      if (wantsFloat) {
        print(out, conversion, "", toDouble(bits, value.elementBytes));
      } else {
        printInteger(out, conversion, bits, value.elementBytes);
      }
    }
  }
}

class ClassicLocale {
 public:
  ClassicLocale() = default;
  ~ClassicLocale() { freelocale(uselocale(saved_)); }
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;

 private:
  locale_t saved_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

}  // namespace

std::string printfConversions(std::string_view format) {
  std::string letters;
  while (take(format, format.find('%')), !format.empty()) {
    if (const Conversion conversion = takeConversion(format); takesValue(conversion)) letters += conversion.letter;
  }
  return letters;
}

std::string formatPrintfRecords(std::string_view records) {
  const ClassicLocale locale;
  const DefaultFloatMode floatMode;
  std::string out;
  while (true) {
    const auto length = takeNumber<uint32_t>(records);
    if (length < sizeof length) return out;
    std::string_view record = take(records, length - sizeof length);
    std::string_view format = takeText(record);
    while (out += take(format, format.find('%')), !format.empty()) {
      const Conversion conversion = takeConversion(format);
      if (takesValue(conversion)) {
        printValue(out, conversion, record);
      } else {
        out += conversion.letter == '%' ? "%" : conversion.written;
      }
    }
  }
}

}  // namespace cruller::backend
