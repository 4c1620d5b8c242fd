#include "benchmark/report.hpp"

#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace cruller::bench {
namespace {

std::string timeText(const std::optional<double>& seconds) {
  if (!seconds) return "failed";
  if (*seconds >= 1e-2) return format("{:.1f} ms", *seconds * 1e3);
  return *seconds >= 1e-4 ? format("{:.0f} us", *seconds * 1e6) : format("{:.2f} us", *seconds * 1e6);
}

std::string escapeXml(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '<' || letter == '>' || letter == '&' ? format("&#{};", int{letter}) : std::string(1, letter);
  return escaped;
}

nlohmann::json orNull(const std::optional<double>& value) { return value ? nlohmann::json(*value) : nullptr; }

}  // namespace

std::string tableHeader(const Comparison& comparison) {
  std::string text = format("\n{} suite\n", comparison.suite);
  std::string columns = format("{:<44}", "case");
  for (const Target& target : comparison.targets) {
    text += format("  {}: {}, driver {}\n", target.platform, target.name, target.driverVersion);
    columns += format(" {:>11.11}", target.platform);
  }
  return format("{}\n{} {:>8} {:>8} {:>8}\n", text, columns, "GB/s", "ceiling", "ratio");
}

std::string tableRow(const Comparison& comparison, const Row& row) {
  std::string text = format("{:<44}", row.what.name);
  for (const Measurement& measurement : row.byTarget) text += format(" {:>11}", timeText(measurement.seconds));
  const std::optional<double> rate = Comparison::bytesPerSecond(row, 0);
  const std::optional<double> share = comparison.shareOfCeiling(row);
  const std::optional<double> ratio = Comparison::ratio(row);
  text += format(" {:>8} {:>8} {:>8}\n", rate ? format("{:.1f}", *rate / 1e9) : "",
                 share ? format("{:.0f}%", *share * 100) : "", ratio ? format("{:.2f}x", *ratio) : "");
  for (size_t target = 0; target < row.byTarget.size(); ++target) {
    const std::string& failure = row.byTarget[target].failure;
    if (!failure.empty()) text += format("    {}: {}\n", comparison.targets[target].platform, failure);
  }
  return text;
}

std::string tableSummary(const Comparison& comparison) {
  const Row* worst = comparison.worstRow();
  if (worst == nullptr) return "No other platform drives this kind of device, so there are no ratios.\n";
  const std::optional<double> geomean = comparison.geomean();
  return format("{} against the fastest peer: {}worst {:.2f}x ({})\n", comparison.targets.front().platform,
                geomean ? format("geomean {:.2f}x, ", *geomean) : "", Comparison::ratio(*worst).value_or(NAN),
                worst->what.name);
}

std::string toJson(std::span<const Comparison> comparisons) {
  nlohmann::json all = nlohmann::json::array();
  for (const Comparison& comparison : comparisons) {
    nlohmann::json entry{{"suite", comparison.suite}, {"geomean", orNull(comparison.geomean())}};
    for (const Target& target : comparison.targets) {
      entry["targets"].push_back(
          {{"platform", target.platform}, {"device", target.name}, {"driver", target.driverVersion}});
    }
    for (const Row& row : comparison.rows) {
      nlohmann::json item{{"name", row.what.name},
                          {"in_geomean", row.what.isInGeomean},
                          {"bytes", row.what.bytes},
                          {"share_of_ceiling", orNull(comparison.shareOfCeiling(row))},
                          {"ratio", orNull(Comparison::ratio(row))}};
      for (const Measurement& measurement : row.byTarget) {
        item["seconds"].push_back(orNull(measurement.seconds));
        item["failures"].push_back(measurement.failure);
      }
      entry["cases"].push_back(item);
    }
    all.push_back(entry);
  }
  return all.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string toSvg(std::span<const Comparison> comparisons) {
  constexpr int kLeft = 250;
  constexpr int kPerRatio = 55;
  constexpr int kLine = 16;
  std::string body;
  int y = 0;
  for (const Comparison& comparison : comparisons) {
    y += 2 * kLine;
    body += format(
        R"(<text x="8" y="{}" font-weight="bold">{} on {}: speed over the fastest peer's, geomean {:.2f}x</text>)"
        "\n",
        y - 8, comparison.suite, escapeXml(comparison.targets.front().name), comparison.geomean().value_or(NAN));
    const int top = y;
    for (const Row& row : comparison.rows) {
      const std::optional<double> ratio = Comparison::ratio(row);
      if (!ratio || !row.what.isInGeomean) continue;
      const auto length = static_cast<int>(std::min(*ratio, Comparison::kRatioCap) * kPerRatio);
      body += format(
          R"(<text x="{}" y="{}" text-anchor="end">{}</text><rect x="{}" y="{}" width="{}" height="12" fill="{}"/>)"
          R"(<text x="{}" y="{}">{:.2f}x</text>)"
          "\n",
          kLeft - 6, y + 11, escapeXml(row.what.name), kLeft, y + 1, length, *ratio >= 1 ? "#3b7dd8" : "#d8603b",
          kLeft + length + 4, y + 11, *ratio);
      y += kLine;
    }
    body += format(R"(<path d="M{} {}V{}" stroke="black" stroke-dasharray="3"/>)"
                   "\n",
                   kLeft + kPerRatio, top, y);
  }
  return format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="770" height="{}" font-family="sans-serif" font-size="12">)"
      "\n"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{}</svg>\n",
      y + kLine, body);
}

}  // namespace cruller::bench
