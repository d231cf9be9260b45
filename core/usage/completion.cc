#include "core/usage/completion.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace keyreel {
namespace {

const Argument* FindFlag(const Usage& usage, const std::string& name) {
  const auto found = absl::c_find_if(usage.arguments, [&](const Argument& argument) {
    return !argument.positional() && absl::c_linear_search(argument.names, name);
  });
  return found == usage.arguments.end() ? nullptr : &*found;
}

// The argument that takes the word after `given`. If it repeats, `earlier` gets the words that it has taken.
const Argument* NextPositional(const Usage& usage, absl::Span<const std::string> given,
                               std::vector<std::string>& earlier) {
  for (const Argument& argument : usage.arguments) {
    if (!argument.positional()) continue;
    if (given.empty() || argument.repeats) {
      earlier.assign(given.begin(), given.end());
      return &argument;
    }
    given.remove_prefix(1);
  }
  return nullptr;
}

void AddValues(const Typing& typing, const Suggester& suggest, Completion& completion) {
  const Argument& argument = *typing.argument;
  for (const absl::string_view kind : absl::StrSplit(argument.kind.empty() ? argument.name() : argument.kind, '|')) {
    if (!argument.kind.empty() && absl::c_none_of(kind, absl::ascii_isupper)) {
      completion.suggestions.push_back({.word = std::string(kind)});
    }
    for (const char* path : {"FILE", "DIR", "SOURCE", "BEFORE", "AFTER"})
      completion.paths |= absl::StartsWith(kind, path);
  }
  if (suggest) absl::c_move(suggest(typing), std::back_inserter(completion.suggestions));
}

}  // namespace

Completion Complete(const Usage& program, const std::vector<std::string>& words, const Suggester& suggest) {
  const Usage* usage = &program;
  Typing typing{.start = words.back()};
  std::vector<std::string> given;
  for (const std::string& word : absl::MakeSpan(words).first(words.size() - 1)) {
    const auto command = absl::c_find_if(usage->commands, [&](const Usage& it) { return it.name == word; });
    if (typing.argument) {
      typing.flags[std::exchange(typing.argument, nullptr)->name()] = word;
    } else if (word.starts_with('-')) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(word, absl::MaxSplits('=', 1));
      const Argument* flag = FindFlag(*usage, parts.first);
      if (flag && !flag->kind.empty() && parts.first == word) typing.argument = flag;
      if (flag && parts.first != word) typing.flags[flag->name()] = parts.second;
    } else if (command != usage->commands.end()) {
      usage = &*command;
      typing.command = word;
    } else {
      given.push_back(word);
    }
  }

  Completion completion;
  std::string lead;
  if (const size_t equals = typing.start.find('=');
      !typing.argument && typing.start.starts_with("--") && equals != std::string::npos) {
    typing.argument = FindFlag(*usage, typing.start.substr(0, equals));
    lead = typing.start.substr(0, equals + 1);
    typing.start.erase(0, equals + 1);
  } else if (!typing.argument && typing.start.starts_with('-')) {
    for (const Argument& flag : usage->arguments) completion.suggestions.push_back({flag.name(), flag.help});
  } else if (!typing.argument) {
    typing.argument = NextPositional(*usage, given, typing.earlier);
    for (const Usage& command : usage->commands) {
      if (given.empty()) completion.suggestions.push_back({command.name, command.summary});
    }
  }
  if (typing.argument) AddValues(typing, suggest, completion);
  std::erase_if(completion.suggestions, [&](const Suggestion& it) { return !it.word.starts_with(typing.start); });
  for (Suggestion& suggestion : completion.suggestions) suggestion.word.insert(0, lead);
  return completion;
}

}  // namespace keyreel
