#include "core/usage/help_commands.h"

#include <iostream>

#include <CLI/CLI.hpp>

#include "absl/strings/str_replace.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "core/usage/manual.h"
#include "core/usage/shells.h"

namespace keyreel {
namespace {

constexpr const char* kGroup = "Help";

constexpr const char* kCompletionExamples = R"(A package or an installation sets this up already.

Examples:
  PROGRAM completion fish | source     # in ~/.config/fish/config.fish
  source <(PROGRAM completion bash)    # in ~/.bashrc
  source <(PROGRAM completion zsh)     # in ~/.zshrc, after compinit)";

void AddArguments(const CLI::App& app, std::vector<Argument>& arguments) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;
    Argument& argument = arguments.emplace_back(Argument{
        .kind = option->get_items_expected_max() == 0 ? "" : option->get_type_name(),
        .help = option->get_description(),
        .group = option->nonpositional() ? option->get_group() : "Arguments",
        .required = option->get_required(),
        .repeats = option->get_items_expected_max() > 1,
    });
    for (const std::string& name : option->get_snames()) argument.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) argument.names.push_back("--" + name);
    if (argument.names.empty()) argument.names.push_back(option->get_name());
  }
}

Usage Describe(const CLI::App& app) {
  Usage usage{
      .name = app.get_name(), .summary = app.get_description(), .group = app.get_group(), .footer = app.get_footer()};
  AddArguments(app, usage.arguments);
  if (app.get_fallthrough()) {
    AddArguments(*app.get_parent(), usage.arguments);
    std::set<std::string> seen;
    std::erase_if(usage.arguments, [&](const Argument& argument) { return !seen.insert(argument.name()).second; });
  }
  std::stable_partition(usage.arguments.begin(), usage.arguments.end(), std::mem_fn(&Argument::positional));
  for (const CLI::App* command : app.get_subcommands({})) usage.commands.push_back(Describe(*command));
  return usage;
}

absl::Status WriteManual(const Usage& program, const std::string& version, const std::filesystem::path& directory) {
  // If this fails, so does the first page, with the reason.
  std::error_code ignored;
  std::filesystem::create_directories(directory, ignored);
  for (const auto& [name, page] : ManualPages(program, version)) {
    KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(directory / name));
    KEYREEL_RETURN_IF_ERROR(file->Write(page));
    KEYREEL_RETURN_IF_ERROR(file->Commit(OutputFile::Durability::kCache));
  }
  return absl::OkStatus();
}

}  // namespace

HelpCommands::HelpCommands(CLI::App& program, std::string version, Suggester suggest)
    : program_(program), version_(std::move(version)), suggest_(std::move(suggest)) {
  const std::string& name = program.get_name();
  program.set_version_flag("--version", name + " " + version_, "Print the version and exit");

  CLI::App* completion = program.add_subcommand("completion", "Print the script that makes Tab work in a shell");
  completion->group(kGroup)->footer(absl::StrReplaceAll(kCompletionExamples, {{"PROGRAM", name}}));
  const auto known = [](const std::string& shell) {
    return CompletionScript(shell, "").empty() ? Quoted(shell) + " is not one of " + kShells : "";
  };
  completion->add_option("SHELL", shell_, "The shell")->type_name(kShells)->check(known)->required();
  completion->add_flag("--answer", answer_)->group("");

  CLI::App* manual = program.add_subcommand("manual", "Write the manual pages");
  manual->group(kGroup)->footer("Examples:\n  " + name + " manual ~/.local/share/man/man1");
  manual->add_option("DIR", directory_, "Where they go")->type_name("")->required();
}

std::optional<int> HelpCommands::Run() const {
  if (program_.got_subcommand("completion")) {
    std::cout << (answer_ ? AnswerShell(shell_, std::string(std::istreambuf_iterator<char>(std::cin), {}),
                                        Describe(program_), suggest_)
                          : CompletionScript(shell_, program_.get_name()));
    return std::cout.flush() ? 0 : 1;
  }
  if (!program_.got_subcommand("manual")) return std::nullopt;
  const absl::Status status = WriteManual(Describe(program_), version_, directory_);
  if (!status.ok()) std::cerr << "error: " << Printable(status.message()) << "\n";
  return status.ok() ? 0 : 1;
}

}  // namespace keyreel
