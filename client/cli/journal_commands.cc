// The commands that tell what has happened: changes and audit.
#include "absl/strings/str_replace.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

void PrintChanges(Console& console, const v1::ChangePage& page, bool headings) {
  Json changes = Json::array();
  Table table(headings ? std::vector<std::string>{"TIME", "USER", "ACTION", "NAME", "ID", "DETAIL"}
                       : std::vector<std::string>());
  for (const v1::Change& change : page.changes()) {
    const std::string action = EnumWord(change.action());
    changes.push_back({{"cursor", change.cursor()},
                       {"create_time", TimeText(change.create_time())},
                       {"user", change.user()},
                       {"action", action},
                       {"name", change.name()},
                       {"id", change.id()},
                       {"detail", change.detail()}});
    table.Add({FormatMoment(FromMessage(change.create_time())), change.user(),
               absl::StrReplaceAll(action, {{"_", " "}}), change.name(), change.id(), Shortened(change.detail(), 200)});
  }
  if (console.json()) return PrintJson(console, {{"changes", changes}, {"cursor", page.cursor()}});
  if (!page.changes().empty()) console.PrintRaw(table.Render());
}

class JournalCommand : public Command {
 public:
  explicit JournalCommand(bool audit) : audit_(audit) {}

  void Define(Flags& flags) override {
    if (audit_) {
      flags.About("audit", "Show who did what, to assets, users, tokens and roles",
                  {"keyreel audit", "keyreel audit hero --user builder --json"});
    } else {
      flags.About("changes", "Show or follow what has changed, oldest first",
                  {"keyreel changes hero", "keyreel changes --since now --follow --json"});
      flags.Switch("-f,--follow", follow_, "Go on with each new change, until Ctrl-C");
      flags.Switch("--developers", developers_, "Also what is in users' own folders");
    }
    flags.Text("FOLDER", "", *filter_.mutable_folder(), "Only what has this name or is under it");
    flags.Text("--since", "CURSOR", *filter_.mutable_cursor(), "Only what follows a cursor that this printed, or now");
    flags.Text("--user", "NAME", *filter_.mutable_user(), "Only what this user did");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    filter_.set_developers(developers_);
    if (follow_) {
      return client.WatchChanges(filter_, [&](const v1::ChangePage& page) {
        PrintChanges(console, page, false);
        return true;
      });
    }
    v1::ChangePage all;
    for (bool more = true; more; filter_.set_cursor(all.cursor())) {
      KEYREEL_ASSIGN_OR_RETURN(const v1::ChangePage page,
                               audit_ ? client.ListAuditLog(filter_) : client.ListChanges(filter_));
      all.MergeFrom(page);
      more = page.more();
    }
    PrintChanges(console, all, true);
    if (!console.json()) console.Note("For what follows, add --since " + all.cursor());
    return absl::OkStatus();
  }

 private:
  bool audit_;
  v1::ChangeFilter filter_;
  bool follow_ = false;
  bool developers_ = false;
};

}  // namespace

std::unique_ptr<Command> NewChangesCommand() { return std::make_unique<JournalCommand>(false); }
std::unique_ptr<Command> NewAuditCommand() { return std::make_unique<JournalCommand>(true); }

}  // namespace keyreel
