#pragma once

#include <CLI/App.hpp>

namespace cruller::tools {

/// Adds the hidden flag --man, which prints the manual page. The page is made from the subcommands and options of `app`
/// and from the table of settings, so it cannot fall behind them.
void addManualFlag(CLI::App& app);

}  // namespace cruller::tools
