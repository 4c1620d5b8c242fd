#pragma once

#include <span>

#include "benchmark/comparison.hpp"

namespace cruller::bench {

// A table, in parts, so that rows can be shown as they are measured.
std::string tableHeader(const Comparison& comparison);
std::string tableRow(const Comparison& comparison, const Row& row);
std::string tableSummary(const Comparison& comparison);

std::string toJson(std::span<const Comparison> comparisons);
/// A bar for each case of the geomean, as long as its ratio to the fastest peer.
std::string toSvg(std::span<const Comparison> comparisons);

}  // namespace cruller::bench
