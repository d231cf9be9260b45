// What could come next on a command line.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/usage/usage.h"

namespace keyreel {

struct Suggestion {
  // One that ends in / or = is only the start of a word.
  std::string word;
  std::string help;
};

// A value that is being typed.
struct Typing {
  // Empty before any command.
  std::string command;
  const Argument* argument = nullptr;
  // What there is of it so far.
  std::string start;
  // The words before it for the same positional argument.
  std::vector<std::string> earlier;
  // The flags before it that have values, by their long names.
  std::map<std::string, std::string> flags;
};

// Gives the values that only the program knows. It need not leave out those that start otherwise.
using Suggester = std::function<std::vector<Suggestion>(const Typing&)>;

struct Completion {
  std::vector<Suggestion> suggestions;
  // Whether a path would do too.
  bool paths = false;
};

// Completes the last of `words`, which follow the program's name. `suggest` may be empty.
Completion Complete(const Usage& program, const std::vector<std::string>& words, const Suggester& suggest);

}  // namespace keyreel
