#include "core/usage/manual.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace keyreel {
namespace {

// Roff would take a leading full stop for a request, and would print dashes and quotes that a shell does not take.
std::string Escaped(absl::string_view text) {
  return absl::StrCat(
      absl::StartsWith(text, ".") ? "\\&" : "",
      absl::StrReplaceAll(
          text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\"", "\\(dq"}, {"`", "\\(ga"}, {"~", "\\(ti"}}));
}

std::string Bold(absl::string_view text) { return absl::StrCat("\\fB", Escaped(text), "\\fR"); }
std::string Italic(absl::string_view text) { return absl::StrCat("\\fI", Escaped(text), "\\fR"); }
std::string Section(absl::string_view title) {
  return absl::StrCat(".SH ", Escaped(absl::AsciiStrToUpper(title)), "\n");
}

std::string Entry(const std::string& term, absl::string_view text) {
  return absl::StrCat(".TP\n", term, "\n", Escaped(text), "\n");
}

std::string Term(const Argument& argument) {
  std::vector<std::string> names;
  absl::c_transform(argument.names, std::back_inserter(names), argument.positional() ? Italic : Bold);
  return absl::StrCat(absl::StrJoin(names, ", "), argument.kind.empty() ? "" : " " + Italic(argument.kind));
}

std::string Synopsis(const std::string& call, const Usage& usage) {
  std::string line = Bold(call) + " [" + Italic("OPTIONS") + "]";
  for (const Argument& argument : usage.arguments) {
    if (argument.positional()) {
      const std::string word = Italic(argument.name()) + (argument.repeats ? "..." : "");
      absl::StrAppend(&line, " ", argument.required ? word : "[" + word + "]");
    } else if (argument.required) {
      absl::StrAppend(&line, " ", Bold(argument.name()), " ", Italic(argument.kind));
    }
  }
  if (!usage.commands.empty()) absl::StrAppend(&line, "\n.br\n", Bold(call), " ", Italic("COMMAND"), " ...");
  return line + "\n";
}

// Each group under its heading, in the order of their first members.
template <typename Item, typename Describe>
std::string Grouped(const std::vector<Item>& items, Describe describe) {
  std::vector<std::string> groups;
  for (const Item& item : items) {
    if (!absl::c_linear_search(groups, item.group)) groups.push_back(item.group);
  }
  std::string text;
  for (const std::string& group : groups) {
    text += Section(group);
    for (const Item& item : items) text += item.group == group ? describe(item) : "";
  }
  return text;
}

// A line that starts with a title and a colon, such as "Examples:", begins a section.
std::string Footer(absl::string_view footer) {
  std::string text;
  bool verbatim = false;
  for (absl::string_view line : absl::StrSplit(footer, '\n', absl::SkipWhitespace())) {
    const bool indented = absl::ConsumePrefix(&line, "  ");
    if (indented != std::exchange(verbatim, indented)) text += indented ? ".EX\n" : ".EE\n";
    const size_t colon = line.find(':');
    if (!indented && colon != line.npos && absl::c_count(line.substr(0, colon), ' ') <= 1) {
      text += Section(line.substr(0, colon));
      line = absl::StripLeadingAsciiWhitespace(line.substr(colon + 1));
    } else if (text.empty()) {
      text = Section("Notes");
    }
    if (!line.empty()) absl::StrAppend(&text, Escaped(line), "\n");
  }
  return verbatim ? text + ".EE\n" : text;
}

std::string PageName(absl::string_view call) { return absl::StrReplaceAll(call, {{" ", "-"}}); }

std::string Page(const std::string& call, const Usage& usage, const std::string& version) {
  const std::string name = PageName(call);
  return absl::StrCat(
      ".TH ", Escaped(absl::AsciiStrToUpper(name)), " 1 \"\" \"Keyreel ", version,
      "\" \"Keyreel Manual\"\n.nh\n.ad l\n", Section("Name"), Escaped(name), " \\- ",
      Escaped(absl::StripSuffix(usage.summary, ".")), "\n", Section("Synopsis"), Synopsis(call, usage),
      Grouped(usage.arguments, [](const Argument& argument) { return Entry(Term(argument), argument.help); }),
      Grouped(usage.commands,
              [&](const Usage& command) { return Entry(Bold(name + "-" + command.name) + "(1)", command.summary); }),
      Footer(usage.footer));
}

}  // namespace

std::map<std::string, std::string> ManualPages(const Usage& program, const std::string& version) {
  std::map<std::string, std::string> pages = {{program.name + ".1", Page(program.name, program, version)}};
  for (const Usage& command : program.commands) {
    const std::string call = program.name + " " + command.name;
    pages[PageName(call) + ".1"] =
        absl::StrCat(Page(call, command, version), Section("See also"), Bold(program.name), "(1)\n");
  }
  return pages;
}

}  // namespace keyreel
