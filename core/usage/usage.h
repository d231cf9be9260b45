// A program's command line as plain data, from which its manual pages and its completion are made.
#pragma once

#include <string>
#include <vector>

namespace keyreel {

struct Argument {
  // Each spelling, such as -o and --output. A positional argument has one, without dashes.
  std::vector<std::string> names;
  // What stands for the value in the help: FILE, or choices such as runtime|packed. A switch has none.
  std::string kind;
  std::string help;
  // The heading that the help lists it under.
  std::string group;
  bool required = false;
  bool repeats = false;

  const std::string& name() const { return names.back(); }
  bool positional() const { return !name().starts_with('-'); }
};

// A program, or one of its commands.
struct Usage {
  std::string name;
  std::string summary;
  // The heading that the program's help lists it under.
  std::string group;
  // The end of the help: paragraphs, with examples indented.
  std::string footer;
  std::vector<Argument> arguments;
  std::vector<Usage> commands;
};

}  // namespace keyreel
