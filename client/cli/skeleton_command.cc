#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/cli/import_flags.h"
#include "client/cli/uploader.h"
#include "client/workflow/folder_settings.h"
#include "client/workflow/migrator.h"
#include "core/edit/joint_match.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

std::vector<std::string> Entries(const std::vector<std::string>& lists) {
  std::vector<std::string> entries;
  for (const std::string& list : lists) {
    for (const absl::string_view entry : absl::StrSplit(list, ',', absl::SkipEmpty())) entries.push_back(ToUtf8(entry));
  }
  return entries;
}

absl::StatusOr<JointRenames> Pairs(absl::string_view flag, const std::vector<std::string>& entries) {
  absl::StatusOr<JointRenames> pairs = ParseRenames(entries);
  return pairs.ok() ? pairs : UsageError(absl::StrCat(flag, ": ", pairs.status().message()));
}

std::vector<std::string> NamesOf(const std::vector<v1::VersionInfo>& assets) {
  std::vector<std::string> names;
  names.reserve(assets.size());
  for (const v1::VersionInfo& asset : assets) names.push_back(asset.name());
  return names;
}

class SkeletonCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("skeleton", "Carry a project over renamed, removed and reparented joints, keeping world poses",
                {"keyreel skeleton migrate hero/skeletons/hero --to hero_v2.fbx --rename Spine1=Chest --dry-run",
                 "keyreel skeleton migrate hero/skeletons/hero --remove LeftArmTwist --reparent Prop=RightHand"});
    flags.Text("ACTION", "migrate", action_, "Move the skeleton's clips to new joints", Flags::kRequired);
    flags.Text("SKELETON", "", request_.skeleton, "A stored skeleton, or an asset that is on it", Flags::kRequired);
    flags.Text("--to", "SOURCE", request_.to,
               "A file or ID that has the new skeleton. Without it, the flags make that");
    flags.Texts("--rename", "OLD=NEW", renames_, "A joint's new name");
    flags.Text("--map", "FILE.csv", map_, "More of those, in its source and target columns");
    flags.Texts("--remove", "JOINT", removals_, "A joint that goes. Its children hang from its parent");
    flags.Texts("--reparent", "JOINT=PARENT", parents_, "A joint's new parent");
    flags.Callback("Options", "--unit", "METRES", "The metres in one unit, if --to is a BVH file (default 0.01)",
                   [this](const std::string& text) { return SetImportOption(request_.reading, "unit", text); });
    flags.Switch("--developers", request_.developers, "Also migrate what is under PROJECT/developers");
    flags.Text("-m,--message", "TEXT", request_.message, "Why, for the history");
    flags.Switch("--dry-run", dry_run_, "List what it would touch, and store nothing");
    DefineJobs(flags, jobs_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_RETURN_IF_ERROR(ReadFlags());
    KEYREEL_ASSIGN_OR_RETURN(const MigrationPlan plan, PlanMigration(console, request_));
    const std::vector<std::string> joints = plan.migration.Describe();
    const std::string& skeleton = plan.skeleton.info.name();
    Uploader uploader(console, "", dry_run_);
    uploader.run().Expect(1);
    for (const std::string& line : joints) console.Note(absl::StrCat(skeleton, ": ", line));
    if (!plan.skeleton_is_done) console.Note("To migrate: " + skeleton);
    for (const std::vector<v1::VersionInfo>& stage : plan.stages) {
      uploader.run().Expect(stage.size());
      for (const v1::VersionInfo& asset : stage) console.Note("To migrate: " + asset.name());
    }
    if (plan.settled > 0)
      console.Note(absl::StrCat("On the new joints already: ", Counted(plan.settled, "asset"), "."));

    Migrator migrator(plan, dry_run_);
    uploader.StoreAll({skeleton}, jobs_,
                      [&](size_t, Session& session) { return Plan{migrator.PlanSkeleton(session)}; });
    const Json more = {{"joints", joints}};
    if (uploader.receipts().empty()) return uploader.Finish(absl::OkStatus(), more);
    migrator.SetSkeleton(uploader.receipts().front().info().id());
    if (const absl::Status folders = migrator.UpdateFolders(console); absl::IsPermissionDenied(folders)) {
      console.Warn(absl::StrCat(folders.message(), " Have an admin of the project run this again."));
    } else if (!folders.ok()) {
      uploader.run().Fail(skeleton, folders);
    }
    for (const std::vector<v1::VersionInfo>& stage : plan.stages) {
      if (uploader.run().stopped()) break;
      uploader.StoreAll(NamesOf(stage), jobs_, [&](size_t index, Session& session) {
        return Plan{migrator.PlanAsset(session, stage[index])};
      });
    }
    if (!plan.stages.empty() && !dry_run_)
      console.Note("Labels stay on the old versions, until keyreel label moves them.");
    return uploader.Finish(absl::OkStatus(), more);
  }

 private:
  absl::Status ReadFlags() {
    if (action_ != "migrate")
      return UsageError(Quoted(action_) + " is not something to do to a skeleton. Give migrate.");
    if (!request_.to.empty() && !parents_.empty())
      return UsageError("--to gives each joint's parent, so it takes no --reparent.");
    std::vector<std::string> renames = Entries(renames_);
    if (!map_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(const std::vector<std::string> listed, ReadRenames(map_));
      renames.insert(renames.end(), listed.begin(), listed.end());
    }
    KEYREEL_ASSIGN_OR_RETURN(request_.changes.renames, Pairs("--rename", renames));
    KEYREEL_ASSIGN_OR_RETURN(request_.changes.parents, Pairs("--reparent", Entries(parents_)));
    std::erase_if(request_.changes.renames, [](const auto& pair) { return pair.first == pair.second; });
    request_.changes.removals = Entries(removals_);
    return absl::OkStatus();
  }

  std::string action_;
  MigrationRequest request_;
  std::vector<std::string> renames_;
  std::vector<std::string> removals_;
  std::vector<std::string> parents_;
  std::string map_;
  bool dry_run_ = false;
  std::optional<uint32_t> jobs_;
};

}  // namespace

std::unique_ptr<Command> NewSkeletonCommand() { return std::make_unique<SkeletonCommand>(); }

}  // namespace keyreel
