#include "core/usage/shells.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"

namespace keyreel {
namespace {

constexpr const char* kBash = R"script(# Completes PROGRAM in bash.
_FUNCTION() {
  local lines path
  mapfile -t lines < <(printf '%s\n%s' "$2" "${COMP_LINE:0:COMP_POINT}" |
    "${1/#\~/$HOME}" completion bash --answer 2>/dev/null)
  COMPREPLY=("${lines[@]:1}")
  if [[ ${lines[0]-} == paths ]]; then
    if ((${#COMPREPLY[@]} == 0)); then
      compopt -o default
    else
      while IFS= read -r path; do
        if [[ -d $path ]]; then path+=/; fi
        printf -v "COMPREPLY[${#COMPREPLY[@]}]" %q "$path"
      done < <(compgen -f -- "$2")
    fi
  fi
  if [[ ${COMPREPLY[0]-} == *[/=] ]]; then compopt -o nospace; fi
}
complete -F _FUNCTION PROGRAM
)script";

constexpr const char* kZsh = R"script(#compdef PROGRAM
_PROGRAM() {
  local -a lines whole starts
  local line word before=$compstate[nmatches]
  lines=("${(@f)$(print -rn -- $'\n'"${(j: :)words[1,CURRENT]}" |
    "${${(Q)words[1]}/#\~/$HOME}" completion zsh --answer 2>/dev/null)}")
  for line in $lines[2,-1]; do
    word=${line%%$'\t'*}
    if [[ $word == *[/=] ]]; then
      starts+=("$word")
    else
      whole+=("${${word//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:}${line#*$'\t'}")
    fi
  done
  _describe value whole
  compadd -S '' -- $starts
  if [[ $lines[1] == paths ]]; then
    compset -P '--[^=]#='
    _files
  fi
  ((compstate[nmatches] > before))
}
if [[ $funcstack[1] == _PROGRAM ]]; then _PROGRAM "$@"; else compdef _PROGRAM PROGRAM; fi
)script";

constexpr const char* kFish = R"script(# Completes PROGRAM in fish.
function __FUNCTION
    set -l program (string replace -r '^~' $HOME -- (commandline -opc)[1])
    set -l lines (printf '\n%s' (commandline -cp | string collect) | $program completion fish --answer 2>/dev/null)
    string join \n -- $lines[2..]
    if test "$lines[1]" = paths
        __fish_complete_path (commandline -ct)
    end
end
complete -c PROGRAM -f -a '(__FUNCTION)'
)script";

// Splits a line as a shell would, without expanding anything. `quote` is the one that is open, before and after.
std::vector<std::string> Words(absl::string_view line, char& quote) {
  std::vector<std::string> words(1);
  bool started = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (!quote && absl::ascii_isspace(letter)) {
      if (std::exchange(started, false)) words.emplace_back();
      continue;
    }
    started = true;
    if (letter == '\\' && quote != '\'') {
      if (++i < line.size()) words.back() += line[i];
    } else if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

// Bash puts a suggestion on the line as it is.
std::string QuotedForBash(absl::string_view text, char quote) {
  const absl::string_view special = quote == '\'' ? "'" : quote == '"' ? "!\"$\\`" : " !\"#$&'()*;<>?[\\]^`{|}~";
  const std::string open(quote ? 1 : 0, quote);
  std::string quoted;
  for (const char letter : text) {
    // Only outside quotes does a backslash escape everything.
    const std::string plain(1, letter);
    quoted += absl::StrContains(special, letter) ? absl::StrCat(open, "\\", plain, open) : plain;
  }
  // Bash would take a quote at the end for the closing one.
  if (quote && quoted.ends_with(quote)) quoted += quote;
  return quoted;
}

}  // namespace

std::string CompletionScript(absl::string_view shell, const std::string& program) {
  const char* script = shell == "bash" ? kBash : shell == "zsh" ? kZsh : shell == "fish" ? kFish : "";
  return absl::StrReplaceAll(script, {{"PROGRAM", program}, {"FUNCTION", absl::StrReplaceAll(program, {{"-", "_"}})}});
}

std::string AnswerShell(absl::string_view shell, absl::string_view question, const Usage& program,
                        const Suggester& suggest) {
  const std::pair<absl::string_view, absl::string_view> lines = absl::StrSplit(question, absl::MaxSplits('\n', 1));
  char quote = '\0';
  std::vector<std::string> words = Words(lines.second, quote);
  if (words.size() < 2) return "words\n";
  words.erase(words.begin());
  char still_open = quote;
  const size_t replaced = std::min(Words(lines.first, still_open).back().size(), words.back().size());

  const Completion completion = Complete(program, words, suggest);
  std::string answer = completion.paths ? "paths\n" : "words\n";
  for (const auto& [word, help] : completion.suggestions) {
    if (Printable(word) != word) continue;
    absl::StrAppend(&answer,
                    shell == "bash" ? QuotedForBash(word.substr(words.back().size() - replaced), quote)
                                    : absl::StrCat(word, "\t", help),
                    "\n");
  }
  return answer;
}

}  // namespace keyreel
