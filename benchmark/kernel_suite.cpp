#include "benchmark/case.hpp"
namespace cruller::bench {
std::vector<Case> kernelSuite(const SuiteOptions&) { return {}; }
std::vector<Case> buildSuite(const SuiteOptions&) { return {}; }
}
