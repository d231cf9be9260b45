// The commands that move no content: ls, log, mv and revert.
#include "absl/strings/match.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

Json ListToJson(const std::vector<v1::VersionInfo>& infos) {
  Json json = Json::array();
  for (const v1::VersionInfo& info : infos) json.push_back(ToJson(info));
  return json;
}

std::string LengthOf(const v1::VersionInfo& info) {
  return info.type() == v1::ASSET_TYPE_CLIP ? FormatSeconds(info.duration()) : "";
}

struct PageFlags {
  std::optional<uint32_t> limit;
  std::string token;

  void Define(Flags& flags) {
    flags.Count("-n,--limit", limit, "At most this many (default all)");
    flags.Text("--page-token", "TOKEN", token, "Go on from where --limit stopped");
  }

  ListOptions options() const { return {.limit = limit.value_or(0), .page_token = token}; }
};

void PrintPage(Console& console, const char* field, const Page& page, const Table& table) {
  if (console.json()) {
    PrintJson(console, {{field, ListToJson(page.items)}, {"next_page_token", page.next_page_token}});
    return;
  }
  if (!page.items.empty()) console.PrintRaw(table.Render());
  if (!page.next_page_token.empty()) console.Note("There is more: add --page-token=" + page.next_page_token);
}

absl::StatusOr<v1::AssetType> ParseType(const std::string& word) {
  if (word.empty()) return v1::ASSET_TYPE_UNSPECIFIED;
  std::string known;
  for (int number = 1; number <= v1::AssetType_MAX; ++number) {
    const auto type = static_cast<v1::AssetType>(number);
    if (absl::EqualsIgnoreCase(word, EnumWord(type))) return type;
    absl::StrAppend(&known, known.empty() ? "" : ", ", EnumWord(type));
  }
  return UsageError(absl::StrCat("--type: ", Quoted(word), " is not one of ", known, "."));
}

class LsCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("ls", "List assets", {"keyreel ls", "keyreel ls hero/moves --type clip"});
    flags.Text("FOLDER", "", folder_, "Only what is under this name");
    flags.Text("--type", "TYPE", type_, "Only clip, skeleton or mesh");
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    ListOptions options = paging_.options();
    KEYREEL_ASSIGN_OR_RETURN(options.type, ParseType(type_));
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Page page, client.List(folder_, options));
    Table table({"NAME", "TYPE", "ID", "LENGTH", "CHANGED", "AUTHOR"});
    for (const v1::VersionInfo& info : page.items) {
      table.Add({info.name(), EnumWord(info.type()), info.id(), LengthOf(info),
                 FormatMoment(FromMessage(info.create_time())), info.provenance().author()});
    }
    PrintPage(console, "assets", page, table);
    if (page.items.empty() && !console.json()) {
      console.Note(folder_.empty() && type_.empty() ? "No assets. Add one with keyreel upload." : "No assets match.");
    }
    return absl::OkStatus();
  }

 private:
  std::string folder_;
  std::string type_;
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
    KEYREEL_ASSIGN_OR_RETURN(const Page page, client.History(id_, paging_.options()));
    Table table({"ID", "TIME", "AUTHOR", "LENGTH", "MESSAGE"});
    for (const v1::VersionInfo& info : page.items) {
      const std::string& message = info.provenance().message();
      table.Add({info.id(), FormatMoment(FromMessage(info.create_time())), info.provenance().author(), LengthOf(info),
                 Shortened(message, std::min<size_t>(message.find_first_of("\r\n"), 200))});
    }
    PrintPage(console, "versions", page, table);
    return absl::OkStatus();
  }

 private:
  std::string id_;
  PageFlags paging_;
};

class MvCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("mv", "Rename an asset or a folder; IDs and history stay",
                {"keyreel mv hero/walk hero/stroll", "keyreel mv hero/walk hero/moves/", "keyreel mv hero knight"});
    flags.Text("ID", "", id_, "An asset's ID, or a name with everything under it", Flags::kRequired);
    flags.Text("NAME", "", name_, "The new name; with a final slash, a folder to move into", Flags::kRequired);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Renamed renamed, client.Rename(id_, name_));
    if (console.json()) {
      PrintJson(console, {{"count", renamed.count}, {"assets", ListToJson(renamed.assets)}});
      return absl::OkStatus();
    }
    Table table({"NAME", "ID"});
    for (const v1::VersionInfo& info : renamed.assets) table.Add({info.name(), info.id()});
    console.PrintRaw(table.Render());
    if (renamed.count > renamed.assets.size()) console.Note(absl::StrCat("Renamed ", renamed.count, " in all."));
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string name_;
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
std::unique_ptr<Command> NewMvCommand() { return std::make_unique<MvCommand>(); }
std::unique_ptr<Command> NewRevertCommand() { return std::make_unique<RevertCommand>(); }

}  // namespace keyreel
