// rm, trash, restore, purge, gc, archive and unarchive.
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/cli/table.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Without its version.
std::string AssetIdOf(const v1::VersionInfo& info) { return info.id().substr(0, info.id().find('@')); }

// `json` has any further fields, and `deed` is such as "Restored".
void PrintAffected(Console& console, const v1::AffectedAssets& affected, absl::string_view deed,
                   Json json = Json::object()) {
  json["count"] = affected.count();
  json["assets"] = Json::array();
  Table table({"NAME", "ID"});
  for (const v1::VersionInfo& info : affected.assets()) {
    json["assets"].push_back(ToJson(info));
    table.Add({info.name(), AssetIdOf(info)});
  }
  if (console.json()) return PrintJson(console, json);
  if (affected.count() > 0) console.PrintRaw(table.Render());
  console.Note(absl::StrCat(deed, " ", Counted(affected.count(), "asset"), "."));
}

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
    KEYREEL_ASSIGN_OR_RETURN(const v1::AffectedAssets renamed, client.Rename(id_, name_));
    PrintAffected(console, renamed, "Renamed");
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string name_;
};

class RmCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("rm", "Move an asset or a folder to the trash; what uses it keeps playing",
                {"keyreel rm hero/walk", "keyreel rm hero/old"});
    flags.Text("ID", "", id_, "An asset's ID, or a name with everything under it", Flags::kRequired);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::AffectedAssets deleted, client.Delete(id_));
    PrintAffected(console, deleted, "Trashed");
    return absl::OkStatus();
  }

 private:
  std::string id_;
};

class TrashCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("trash", "List deleted assets", {"keyreel trash", "keyreel trash hero"});
    flags.Text("FOLDER", "", folder_, "Only what was under this name");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::TrashedAsset> assets, client.ListTrash(folder_));
    Json list = Json::array();
    Table table({"NAME", "TYPE", "ID", "DELETED", "BY"});
    for (const v1::TrashedAsset& asset : assets) {
      const v1::VersionInfo& info = asset.info();
      list.push_back(ToJson(info));
      list.back().update({{"delete_time", TimeText(asset.delete_time())}, {"deleted_by", asset.deleted_by()}});
      table.Add({info.name(), EnumWord(info.type()), AssetIdOf(info), FormatMoment(FromMessage(asset.delete_time())),
                 asset.deleted_by()});
    }
    if (console.json()) {
      PrintJson(console, {{"assets", list}});
    } else if (assets.empty()) {
      console.Note(folder_.empty() ? "The trash is empty." : "Nothing in the trash matches.");
    } else {
      console.PrintRaw(table.Render());
    }
    return absl::OkStatus();
  }

 private:
  std::string folder_;
};

class RestoreCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("restore", "Take an asset or a folder out of the trash",
                {"keyreel restore hero/walk", "keyreel restore keyreel://42 --name hero/old-walk"});
    flags.Text("ID", "", id_, "An asset's ID, or a name with everything that was under it", Flags::kRequired);
    flags.Text("--name", "NAME", name_, "Another name for it, in the same project");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::AffectedAssets restored, client.Restore(id_, name_));
    PrintAffected(console, restored, "Restored");
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string name_;
};

class PurgeCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("purge", "Remove assets from the trash for good, with their history",
                {"keyreel purge keyreel://42", "keyreel purge hero --skip-pinned"});
    flags.Texts("ID", "", ids_, "IDs, or names with everything in the trash under them", Flags::kRequired);
    flags.Switch("--skip-pinned", options_.skip_pinned, "Leave what another asset pins, and purge the rest");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::PurgeResponse response, client.Purge(ids_, options_));
    PrintAffected(console, response.purged(), "Purged", {{"skipped", response.skipped()}});
    if (response.skipped() > 0) console.Note("Left " + Counted(response.skipped(), "pinned asset") + " in the trash.");
    return absl::OkStatus();
  }

 private:
  std::vector<std::string> ids_;
  PurgeOptions options_;
};

class GcCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("gc", "Free the space of what was purged or moved to another project", {"keyreel gc"});
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::CollectGarbageResponse freed, client.CollectGarbage());
    if (console.json()) {
      PrintJson(console, {{"blobs", freed.blobs()}, {"bytes", freed.bytes()}});
    } else {
      console.PrintLine(
          absl::StrCat("Freed ", FormatBytes(freed.bytes()), " in ", Counted(freed.blobs(), "blob"), "."));
    }
    return absl::OkStatus();
  }
};

class ArchiveCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("archive", "Write a project and its history to a file, for another server",
                {"keyreel archive hero -o hero.kra"});
    flags.Text("PROJECT", "", project_, "The first part of its assets' names", Flags::kRequired);
    flags.Text("-o,--output", "FILE", file_, "The archive", Flags::kRequired);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t bytes,
                             client.ArchiveProject(project_, file_, console.WithProgress(project_)));
    if (console.json()) {
      PrintJson(console, {{"file", file_}, {"bytes", bytes}});
    } else {
      console.PrintLine(absl::StrCat("Wrote ", file_, " (", FormatBytes(bytes), ")."));
    }
    return absl::OkStatus();
  }

 private:
  std::string project_;
  std::string file_;
};

class UnarchiveCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("unarchive", "Import a project and its history from an archive",
                {"keyreel unarchive hero.kra --keep-ids", "keyreel unarchive hero.kra --project knight --map ids.csv"});
    flags.Text("FILE", "", file_, "What keyreel archive wrote", Flags::kRequired);
    flags.Text("--project", "NAME", options_.project, "The project to put it in (default the archive's)");
    flags.Switch("--keep-ids", options_.keep_ids, "Give each asset the ID that it had");
    flags.Text("--map", "FILE", map_, "Write the old and new IDs to a .csv or .json file");
  }

  absl::Status Run(Console& console) override {
    const bool csv = absl::EndsWithIgnoreCase(map_, ".csv");
    std::unique_ptr<OutputFile> map;
    if (!map_.empty()) {
      if (!csv && !absl::EndsWithIgnoreCase(map_, ".json")) return UsageError("--map: name a .csv or .json file.");
      KEYREEL_ASSIGN_OR_RETURN(map, OutputFile::Create(map_));
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    options_.call = console.WithProgress(file_);
    KEYREEL_ASSIGN_OR_RETURN(const v1::UnarchiveProjectResponse result, client.UnarchiveProject(file_, options_));
    for (const std::string& warning : result.warnings()) console.Warn(warning);
    Json json = {{"assets", Json::array()}};
    Table table({"NAME", "OLD ID", "NEW ID"});
    std::string rows = "old_id,new_id,name\n";
    for (const v1::UnarchivedAsset& asset : result.assets()) {
      json["assets"].push_back({{"old_id", asset.old_id()}, {"new_id", asset.new_id()}, {"name", asset.name()}});
      table.Add({asset.name(), asset.old_id(), asset.new_id()});
      absl::StrAppend(&rows, asset.old_id(), ",", asset.new_id(), ",\"",
                      absl::StrReplaceAll(asset.name(), {{"\"", "\"\""}}), "\"\n");
    }
    // First, so that the map is not lost if its file cannot be written.
    console.json() ? PrintJson(console, json) : console.PrintRaw(table.Render());
    if (!map) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(map->Write(csv ? rows : json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"));
    return map->Commit();
  }

 private:
  std::string file_;
  std::string map_;
  UnarchiveProjectOptions options_;
};

}  // namespace

std::unique_ptr<Command> NewMvCommand() { return std::make_unique<MvCommand>(); }
std::unique_ptr<Command> NewRmCommand() { return std::make_unique<RmCommand>(); }
std::unique_ptr<Command> NewTrashCommand() { return std::make_unique<TrashCommand>(); }
std::unique_ptr<Command> NewRestoreCommand() { return std::make_unique<RestoreCommand>(); }
std::unique_ptr<Command> NewPurgeCommand() { return std::make_unique<PurgeCommand>(); }
std::unique_ptr<Command> NewGcCommand() { return std::make_unique<GcCommand>(); }
std::unique_ptr<Command> NewArchiveCommand() { return std::make_unique<ArchiveCommand>(); }
std::unique_ptr<Command> NewUnarchiveCommand() { return std::make_unique<UnarchiveCommand>(); }

}  // namespace keyreel
