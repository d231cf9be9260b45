// The commands that move no content: ls, log, deps, mv and revert.
#include <map>

#include "absl/strings/str_join.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/lists.h"
#include "client/cli/table.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

std::string MessageCell(const v1::Provenance& provenance) {
  std::string cell = FirstLine(provenance.message());
  if (!provenance.origin().empty()) absl::StrAppend(&cell, " (from ", provenance.origin(), ")");
  return cell;
}

class LsCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("ls", "List assets", {"keyreel ls", "keyreel ls hero/moves --type clip"});
    flags.Text("FOLDER", "", folder_, "Only what is under this name");
    flags.Text("--type", "TYPE", type_, "Only clip, skeleton, mesh, montage or another type");
    flags.Switch("--developers", developers_, "Also what is in users' own folders, PROJECT/developers/USER");
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    ListOptions options = paging_.options();
    options.developers = developers_;
    KEYREEL_ASSIGN_OR_RETURN(options.type, ParseType(type_));
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Page<v1::VersionInfo> page, client.ListAssets(folder_, options));
    Table table({"NAME", "TYPE", "ID", "LENGTH", "CHANGED", "AUTHOR"});
    for (const v1::VersionInfo& info : page.items) {
      table.Add({info.name(), EnumWord(info.type()), info.id(), LengthCell(info),
                 FormatMoment(FromMessage(info.create_time())), info.provenance().author()});
    }
    PrintPage(console, "assets", ListToJson(page.items), page.next_page_token, table);
    if (page.items.empty() && !console.json()) {
      console.Note(folder_.empty() && type_.empty() ? "No assets. Add one with keyreel upload." : "No assets match.");
    }
    return absl::OkStatus();
  }

 private:
  std::string folder_;
  std::string type_;
  bool developers_ = false;
  PageFlags paging_;
};

class LogCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("log", "Show an asset's history, newest first",
                {"keyreel log hero/walk", "keyreel log keyreel://42 -n 5"});
    flags.Text("ID", "", id_, "An asset's ID or name", Flags::kRequired);
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Page<v1::VersionInfo> page, client.ListVersions(id_, paging_.options()));
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Label> labels, client.ListLabels(id_));
    std::map<uint32_t, std::vector<std::string>> labels_on;
    for (const v1::Label& label : labels) labels_on[label.version()].push_back(label.name());
    Table table({"ID", "TIME", "AUTHOR", "LENGTH", "LABELS", "MESSAGE"});
    Json json = Json::array();
    for (const v1::VersionInfo& info : page.items) {
      const std::vector<std::string>& names = labels_on[info.version()];
      table.Add({info.id(), FormatMoment(FromMessage(info.create_time())), info.provenance().author(), LengthCell(info),
                 absl::StrJoin(names, ", "), MessageCell(info.provenance())});
      json.push_back(ToJson(info));
      json.back()["labels"] = names;
    }
    PrintPage(console, "versions", json, page.next_page_token, table);
    return absl::OkStatus();
  }

 private:
  std::string id_;
  PageFlags paging_;
};

class DepsCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("deps", "Show what an asset uses, and what uses it",
                {"keyreel deps hero/gait", "keyreel deps hero/walk@3 --json"});
    flags.Text("ID", "", id_, "An asset; with a version, only what pins that one is listed", Flags::kRequired);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Pin> uses, client.ListUses(id_));
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Pin> users, client.ListDependents(id_));
    if (console.json()) {
      PrintJson(console, {{"uses", PinsToJson(uses)}, {"dependents", PinsToJson(users)}});
    } else {
      console.PrintRaw((uses.empty() ? "It uses nothing.\n" : Render("USES", uses)) + "\n" +
                       (users.empty() ? "Nothing uses it.\n" : Render("USED BY", users)));
    }
    return absl::OkStatus();
  }

 private:
  static bool IsBehind(const v1::Pin& pin) {
    return ParseId(pin.pinned()).value_or(AssetId()).version < pin.newest_version();
  }

  static Json PinsToJson(const std::vector<v1::Pin>& pins) {
    Json json = Json::array();
    for (const v1::Pin& pin : pins) {
      json.push_back(ToJson(pin.info()));
      json.back().update(
          {{"pinned", pin.pinned()}, {"newest_version", pin.newest_version()}, {"behind", IsBehind(pin)}});
    }
    return json;
  }

  static std::string Render(const std::string& heading, const std::vector<v1::Pin>& pins) {
    Table table({heading, "TYPE", "PINS", "NEWEST"});
    for (const v1::Pin& pin : pins) {
      table.Add({pin.info().name(), EnumWord(pin.info().type()), pin.pinned(),
                 IsBehind(pin) ? absl::StrCat("@", pin.newest_version()) : "yes"});
    }
    return table.Render();
  }

  std::string id_;
};

class RevertCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("revert", "Add a version with an earlier one's content",
                {"keyreel revert hero/walk@3", "keyreel revert keyreel://42@1 -m \"The limp was better\""});
    flags.Text("ID", "", id_, "The version to go back to", Flags::kRequired);
    flags.Text("-m,--message", "TEXT", message_, "Why");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Receipt receipt, client.Revert(id_, ToUtf8(message_)));
    if (console.json()) {
      PrintJson(console, {{"assets", Json::array({ToJson(receipt)})}});
    } else {
      console.PrintLine(absl::StrCat(receipt.info().name(),
                                     receipt.outcome() == v1::OUTCOME_CHANGED ? " is now " : " is still ",
                                     receipt.info().id(), ", with the content of ", id_));
    }
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string message_;
};

}  // namespace

std::unique_ptr<Command> NewLsCommand() { return std::make_unique<LsCommand>(); }
std::unique_ptr<Command> NewLogCommand() { return std::make_unique<LogCommand>(); }
std::unique_ptr<Command> NewDepsCommand() { return std::make_unique<DepsCommand>(); }
std::unique_ptr<Command> NewRevertCommand() { return std::make_unique<RevertCommand>(); }

}  // namespace keyreel
