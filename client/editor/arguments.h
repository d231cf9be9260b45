#pragma once

#include <QSize>
#include <optional>
#include <string>

#include "keyreel/v1/settings.pb.h"

namespace keyreel::editor {

// What the command line asks for.
struct Arguments {
  std::string source;
  std::string server;
  v1::ImportOptions import;
  std::optional<double> time;
  // Not valid unless it was given.
  QSize size;
  std::string screenshot;
  std::string contact_sheet;
  std::string frames;

  bool draws_and_exits() const { return !(screenshot + contact_sheet + frames).empty(); }
};

// Gives an exit status if the program is to stop, having printed the help, the version or a mistake.
std::optional<int> ParseArguments(int argc, char** argv, Arguments& arguments);

}  // namespace keyreel::editor
