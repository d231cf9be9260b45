// Completion in bash, zsh and fish. Each shell's script asks the program, so one that was saved never goes stale.
#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "core/usage/completion.h"

namespace keyreel {

inline constexpr const char* kShells = "bash|zsh|fish";

// Empty if `shell` is none of those.
std::string CompletionScript(absl::string_view shell, const std::string& program);

// The question has a line with the end of the last word, which bash would replace, and then the command line up to the
// cursor. The answer has a line that says "paths" or "words", and then one for each suggestion.
std::string AnswerShell(absl::string_view shell, absl::string_view question, const Usage& program,
                        const Suggester& suggest);

}  // namespace keyreel
