// search and tag.
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/lists.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

Json NotesToJson(const v1::Notes& notes) {
  return {{"tags", std::vector<std::string>(notes.tags().begin(), notes.tags().end())},
          {"description", notes.description()}};
}

class SearchCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("search", "Find assets by their names, tags, descriptions and events",
                {"keyreel search walk limp", "keyreel search footstep --folder hero --type clip --max-duration 2",
                 "keyreel search --label approved --author mika"});
    flags.Texts("WORD", "", words_, "Each must start a word of the name, a tag, the description or an event");
    flags.Text("--folder", "FOLDER", folder_, "Only what has this name or is under it");
    flags.Text("--type", "TYPE", type_, "Only clip, skeleton, mesh, montage or another type");
    flags.Text("--skeleton", "ID", skeleton_, "Only what is on this skeleton, or on this clip's");
    flags.Text("--author", "USER", author_, "Only what this user changed last");
    flags.Text("--label", "LABEL", label_, "Only what has this label on some version");
    flags.Texts("--tag", "TAG", tags_, "Only what has this tag; may be repeated");
    DefineSeconds(flags, "--min-duration", shortest_, "Only what lasts at least this long");
    DefineSeconds(flags, "--max-duration", longest_, "Only what lasts at most this long");
    flags.Switch("--developers", developers_, "Also what is in users' own folders, PROJECT/developers/USER");
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const v1::SearchQuery query, Query());
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Page<v1::SearchHit> page, client.Search(query, paging_.options()));
    Table table({"NAME", "TYPE", "ID", "LENGTH", "AUTHOR", "LABELS", "TAGS", "DESCRIPTION"});
    Json json = Json::array();
    for (const v1::SearchHit& hit : page.items) {
      const v1::VersionInfo& info = hit.info();
      std::vector<std::string> places;
      Json versions = Json::object();
      for (const v1::Label& label : hit.labels()) {
        places.push_back(absl::StrCat(label.name(), "@", label.version()));
        versions[label.name()] = label.version();
      }
      table.Add({info.name(), EnumWord(info.type()), info.id(), LengthCell(info), info.provenance().author(),
                 absl::StrJoin(places, ", "), absl::StrJoin(hit.notes().tags(), ", "),
                 FirstLine(hit.notes().description())});
      json.push_back(ToJson(info));
      json.back().update(NotesToJson(hit.notes()));
      json.back()["label_versions"] = versions;
    }
    PrintPage(console, "assets", json, page.next_page_token, table);
    if (page.items.empty() && !console.json()) console.Note("No assets match.");
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<v1::SearchQuery> Query() const {
    KEYREEL_ASSIGN_OR_RETURN(const v1::AssetType type, ParseType(type_));
    v1::SearchQuery query;
    query.set_text(ToUtf8(absl::StrJoin(words_, " ")));
    query.set_folder(ToUtf8(folder_));
    query.set_type(type);
    query.set_skeleton(ToUtf8(skeleton_));
    query.set_author(ToUtf8(author_));
    query.set_label(ToUtf8(label_));
    for (const std::string& tag : tags_) query.add_tags(ToUtf8(tag));
    if (shortest_) query.set_min_duration(*shortest_);
    if (longest_) query.set_max_duration(*longest_);
    query.set_developers(developers_);
    return query;
  }

  std::vector<std::string> words_;
  std::string folder_;
  std::string type_;
  std::string skeleton_;
  std::string author_;
  std::string label_;
  std::vector<std::string> tags_;
  std::optional<double> shortest_;
  std::optional<double> longest_;
  bool developers_ = false;
  PageFlags paging_{.usual = 50};
};

class TagCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("tag", "Show or change an asset's tags and description",
                {"keyreel tag hero/walk", "keyreel tag hero/walk locomotion mocap --remove blocking",
                 "keyreel tag hero/walk --description \"Tired, with a slight limp\""});
    flags.Text("ID", "", id_, "An asset's ID or name", Flags::kRequired);
    flags.Texts("TAG", "", added_, "Tags to add");
    flags.Texts("--remove", "TAG", removed_, "A tag to remove; may be repeated");
    flags.Callback("Options", "-d,--description", "TEXT", "Replace the description", [this](const std::string& text) {
      change_.set_description(ToUtf8(text));
      return absl::OkStatus();
    });
  }

  absl::Status Run(Console& console) override {
    for (const std::string& tag : added_) change_.add_add_tags(ToUtf8(tag));
    for (const std::string& tag : removed_) change_.add_remove_tags(ToUtf8(tag));
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Notes notes,
                             change_.ByteSizeLong() == 0 ? client.GetNotes(id_) : client.UpdateNotes(id_, change_));
    if (console.json()) {
      PrintJson(console, NotesToJson(notes));
      return absl::OkStatus();
    }
    console.PrintLine(notes.tags().empty() ? "No tags." : "Tags: " + absl::StrJoin(notes.tags(), ", "));
    if (notes.description().empty()) return absl::OkStatus();
    for (const absl::string_view line : absl::StrSplit(notes.description(), '\n')) console.PrintLine(line);
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::vector<std::string> added_;
  std::vector<std::string> removed_;
  v1::NotesChange change_;
};

}  // namespace

std::unique_ptr<Command> NewSearchCommand() { return std::make_unique<SearchCommand>(); }
std::unique_ptr<Command> NewTagCommand() { return std::make_unique<TagCommand>(); }

}  // namespace keyreel
