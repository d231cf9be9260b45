#include "client/cli/command_line.h"

#include <iostream>

#include <CLI/CLI.hpp>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "client/cli/suggestions.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "core/usage/help_commands.h"

namespace keyreel {
namespace {

constexpr const char* kFooter =
    R"(A SOURCE is a file (.glb, .gltf, .fbx, .dae, .bvh, .rbxm, .keyreel, ...) or an ID. An ID is any of:
  hero/walk   hero/walk@3   hero/walk@approved   keyreel://42   keyreel://42@3   keyreel://preview/...   keyreel://live/...

Examples:
  keyreel upload walk.glb --name hero/walk -m "First pass"
  keyreel get hero/walk -o walk.glb
  keyreel upload --help

Exit status: 0 success, 1 failure, 2 usage, 3 conflict or locked, 4 not found or expired.)";

void DefineCommonFlags(CLI::App& app, Console::Settings& settings) {
  app.add_flag("--json", settings.json, "Print the result as JSON");
  app.add_option("--server", settings.server, "The server; else KEYREEL_SERVER, else the configuration file")
      ->type_name("HOST:PORT");
}

class ParserFlags : public Flags {
 public:
  explicit ParserFlags(CLI::App& program) : program_(program) {}

  CLI::App& command() const { return *command_; }

  void About(const std::string& name, const std::string& summary, const std::vector<std::string>& examples) override {
    command_ = program_.add_subcommand(name, summary);
    command_->footer("Examples:\n  " + absl::StrJoin(examples, "\n  "));
  }

  void Text(const std::string& name, const std::string& kind, std::string& value, const std::string& help,
            Need need) override {
    command_->add_option(name, value, help)->type_name(kind)->required(need == kRequired);
  }

  void Texts(const std::string& name, const std::string& kind, std::vector<std::string>& values,
             const std::string& help, Need need) override {
    CLI::Option* option = command_->add_option(name, values, help)->type_name(kind)->required(need == kRequired);
    // Otherwise CLI11 lets a flag swallow the positional arguments after it.
    if (option->nonpositional()) option->allow_extra_args(false);
  }

  void Count(const std::string& name, std::optional<uint32_t>& value, const std::string& help) override {
    Callback("Options", name, "N", help, [&value](const std::string& text) {
      return absl::SimpleAtoi(text, &value.emplace()) ? absl::OkStatus()
                                                      : Invalid(Quoted(text), " is not a whole number from 0");
    });
  }

  void Switch(const std::string& name, bool& value, const std::string& help) override {
    command_->add_flag(name, value, help);
  }

  void Callback(const std::string& group, const std::string& name, const std::string& kind, const std::string& help,
                std::function<absl::Status(const std::string&)> set) override {
    const auto apply = [name, set = std::move(set)](const std::string& text) {
      if (const absl::Status status = set(text); !status.ok())
        throw CLI::ValidationError(name, std::string(status.message()));
    };
    // A list may also be given a part at a time.
    if (absl::EndsWith(kind, ",...")) {
      const auto each = [apply](const std::vector<std::string>& texts) { absl::c_for_each(texts, apply); };
      CLI::Option* list = command_->add_option_function<std::vector<std::string>>(name, each, help);
      list->type_name(kind)->allow_extra_args(false)->group(group);
      return;
    }
    CLI::Option* option = kind.empty() ? command_->add_flag_callback(
                                             name, [apply] { apply(""); }, help)
                                       : command_->add_option_function<std::string>(name, apply, help)->type_name(kind);
    option->group(group);
  }

 private:
  CLI::App& program_;
  CLI::App* command_ = nullptr;
};

int ReportParseError(const CLI::App& program, const CLI::ParseError& error) {
  if (error.get_exit_code() == 0) return program.exit(error);
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const std::vector<std::string> unknown = program.remaining();
  std::string cause = error.what();
  if (chosen.empty() && !unknown.empty()) {
    std::vector<std::string> names;
    for (const CLI::App* command : program.get_subcommands({})) names.push_back(command->get_name());
    cause =
        absl::StrCat(Quoted(unknown.front()), " is not a command. The nearest is ", Nearest(unknown.front(), names));
  }
  std::cerr << "error: " << Printable(cause) << ". See keyreel "
            << (chosen.empty() ? "" : chosen.front()->get_name() + " ") << "--help.\n";
  return kUsageExit;
}

}  // namespace

int RunCommandLine(const std::vector<CommandGroup>& groups, int argc, char** argv) {
  CLI::App program("Uploads, versions, previews and fetches animation.", "keyreel");
  program.require_subcommand(1);
  program.get_formatter()->column_width(32);
  Console::Settings settings;
  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  for (const CommandGroup& group : groups) {
    for (const auto make : group.commands) {
      std::unique_ptr<Command> command = make();
      ParserFlags flags(program);
      command->Define(flags);
      DefineCommonFlags(flags.command(), settings);
      commands[flags.command().group(group.heading)] = std::move(command);
    }
  }
  DefineCommonFlags(program, settings);
  HelpCommands help(program, KEYREEL_VERSION, Suggest);
  program.footer(kFooter);
  if (argc <= 1) {
    std::cerr << program.help();
    return kUsageExit;
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return ReportParseError(program, error);
  }
  if (const std::optional<int> status = help.Run()) return *status;
  Console console(settings);
  return console.Finish(commands.at(program.get_subcommands().front())->Run(console));
}

}  // namespace keyreel
