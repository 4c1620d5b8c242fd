#include "tools/manual.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "support/settings.hpp"
#include "support/text.hpp"

namespace cruller::tools {
namespace {

/// As roff input that shows the same lines.
std::string escaped(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    std::string& safe = lines.emplace_back("\\&");
    for (const char letter : line) {
      switch (letter) {
        case '\\': safe += "\\e"; break;
        case '-': safe += "\\-"; break;
        case '`': safe += "\\(ga"; break;
        case '~': safe += "\\(ti"; break;
        default: safe += letter;
      }
    }
  }
  return join(lines, "\n.br\n");
}

std::string entry(std::string_view term, std::string_view qualifier, std::string_view meaning) {
  return format(".TP\n\\fB{}\\fR{}\n{}\n", escaped(term), escaped(qualifier), escaped(meaning));
}

std::string optionsOf(const CLI::App& app) {
  const CLI::Formatter help;
  std::string text;
  for (const CLI::Option* option : app.get_options()) {
    const bool isRepeatedHelp = option == app.get_help_ptr() && app.get_parent() != nullptr;
    if (option->get_group().empty() || isRepeatedHelp) continue;
    text += entry(help.make_option_name(option, !option->nonpositional()), help.make_option_opts(option),
                  option->get_description());
  }
  return text;
}

std::string commandsOf(const CLI::App& app, const std::string& path) {
  std::string text;
  for (const CLI::App* command : app.get_subcommands({})) {
    // An option group is a nameless subcommand, whose options belong with its parent's.
    const std::string name = path + " " + command->get_name();
    if (!command->get_name().empty()) {
      if (command->get_group().empty()) continue;
      std::string usage = CLI::Formatter().make_usage(command, name);
      usage.erase(0, usage.find(name));
      text += format(".SS {}\n{}\n", escaped(usage), escaped(command->get_description()));
    }
    text += optionsOf(*command);
    if (const std::string footer = command->get_footer(); !footer.empty() && footer != app.get_footer())
      text += format(".PP\n{}\n", escaped(footer));
    text += commandsOf(*command, name);
  }
  return text;
}

std::string manualPage(const CLI::App& app) {
  std::string environment;
  for (const Setting& setting : settings::kAll)
    environment += entry(setting.name, "", format("{}.\nDefault: {}", setting.meaning, setting.fallback));
  return format(R"(.TH CRULLER 1 "" "Cruller {}" "User Commands"
.nh
.ad l
.SH NAME
cruller \- tools for the Cruller OpenCL driver
.SH SYNOPSIS
.B cruller
.I command
.RI [ options ]
.SH DESCRIPTION
Cruller is an OpenCL 3.0 driver for NVIDIA GPUs and x86\-64 CPUs. Programs find it through the ICD loader.
When one does not see a device,
.B cruller doctor
says why.
.SH OPTIONS
{}.SH COMMANDS
{}.SH ENVIRONMENT
The driver reads these in any program.
{}.PP
The loader reads
.BR OCL_ICD_VENDORS ,
a folder of .icd files to use in place of /etc/OpenCL/vendors. End it with a slash, which some loaders need.
.SH EXIT STATUS
Unless a command says otherwise: 0 for success, 1 for a failure or a problem found, and 2 for wrong usage.
.SH SEE ALSO
.BR clinfo (1),
.BR libOpenCL (7),
and the manual in share/doc/cruller below the installation's prefix.
)",
                CRULLER_VERSION, optionsOf(app), commandsOf(app, app.get_name()), environment);
}

}  // namespace

void addManualFlag(CLI::App& app) {
  const auto print = [&app] {
    std::cout << manualPage(app);
    throw CLI::Success();
  };
  app.add_flag_callback("--man", print)->group("");
}

}  // namespace cruller::tools
