#include <memory>
#include <string>

#include "client/cli/command.h"
#include "client/cli/json.h"
#include "core/platform/desktop.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class OpenCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("open", "Print the link that plays an ID on the review page, and open it in a browser",
                {"keyreel open hero/walk", "keyreel open keyreel://42@3 --no-browser"});
    flags.Text("ID", "", id_, "Any ID or name", Flags::kRequired);
    flags.Switch("--no-browser", no_browser_, "Only print it, as --json does");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const std::string link, client.ReviewLink(id_));
    if (console.json()) {
      PrintJson(console, {{"url", link}});
      return absl::OkStatus();
    }
    console.PrintLine(link);
    if (!no_browser_ && !OpenInBrowser(link)) console.Note("No browser was found here, so open it yourself.");
    return absl::OkStatus();
  }

 private:
  std::string id_;
  bool no_browser_ = false;
};

}  // namespace

std::unique_ptr<Command> NewOpenCommand() { return std::make_unique<OpenCommand>(); }

}  // namespace keyreel
