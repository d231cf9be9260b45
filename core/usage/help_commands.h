// The commands `completion` and `manual`, which every program has.
#pragma once

#include <optional>
#include <string>

#include "core/usage/completion.h"

namespace CLI {
class App;
}  // namespace CLI

namespace keyreel {

class HelpCommands {
 public:
  // Adds them to `program`, with --version. They describe whatever it has by the time of Run.
  HelpCommands(CLI::App& program, std::string version, Suggester suggest = {});
  HelpCommands(const HelpCommands&) = delete;
  HelpCommands& operator=(const HelpCommands&) = delete;

  // Runs the one that the parsed command line names, if any, and gives the exit status.
  std::optional<int> Run() const;

 private:
  const CLI::App& program_;
  std::string version_;
  Suggester suggest_;
  std::string shell_;
  bool answer_ = false;
  std::string directory_;
};

}  // namespace keyreel
