#include "client/editor/arguments.h"

#include <cmath>
#include <iostream>

#include <CLI/CLI.hpp>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"
#include "core/usage/help_commands.h"

namespace keyreel::editor {
namespace {

constexpr int kSmallestSide = 64;
constexpr int kLargestSide = 8192;

QSize ParseSize(const std::string& text) {
  const std::pair<std::string, std::string> sides = absl::StrSplit(text, absl::MaxSplits('x', 1));
  QSize size;
  if (!absl::SimpleAtoi(sides.first, &size.rwidth()) || !absl::SimpleAtoi(sides.second, &size.rheight()) ||
      std::min(size.width(), size.height()) < kSmallestSide || std::max(size.width(), size.height()) > kLargestSide) {
    throw CLI::ValidationError("--size",
                               Quoted(text) + " is not a size. Give one such as 1920x1080, from 64 to 8192 a side");
  }
  return size;
}

}  // namespace

std::optional<int> ParseArguments(int argc, char** argv, Arguments& arguments) {
  CLI::App app("Browse, play, edit and publish animation.", "keyreel-editor");
  CLI::Option* source = app.add_option("SOURCE", arguments.source, "A file or an ID to open")->type_name("");
  app.add_option("--server", arguments.server, "In place of the one that was chosen last")->type_name("HOST:PORT");
  app.add_option_function<std::string>(
         "--clip", [&](const std::string& name) { arguments.import.set_clip(name); }, "Which of a file's clips to open")
      ->type_name("NAME")
      ->needs(source);
  app.add_option_function<double>(
         "--time",
         [&](double seconds) {
           if (!std::isfinite(seconds) || seconds < 0) throw CLI::ValidationError("--time", "Give seconds, from 0");
           arguments.time = seconds;
         },
         "Where the playhead starts")
      ->type_name("SECONDS")
      ->needs(source);
  app.add_option_function<std::string>(
         "--size", [&](const std::string& text) { arguments.size = ParseSize(text); },
         "Of the window, or of each picture")
      ->type_name("WxH");
  app.add_option("--screenshot", arguments.screenshot, "Save the whole window, and exit")->type_name("FILE.png");
  app.add_option("--contact-sheet", arguments.contact_sheet, "Save twelve moments in one picture, and exit")
      ->type_name("FILE.png")
      ->needs(source);
  app.add_option("--frames", arguments.frames, "Save every frame, with its number in place of ####, and exit")
      ->type_name("FILE_####.png")
      ->needs(source);
  HelpCommands help(app, KEYREEL_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& mistake) {
    std::cerr << "error: " << Printable(mistake.what()) << ". See keyreel-editor --help.\n";
    return 2;
  }
  return help.Run();
}

}  // namespace keyreel::editor
