#include "client/workflow/migration_plan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "client/workflow/retargeting.h"
#include "client/workflow/shipment.h"
#include "client/workflow/stager.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

constexpr size_t kSummaryBytes = 200;

bool SameJoints(const Skeleton& a, const Skeleton& b) {
  return a.joints.size() == b.joints.size() && CheckFit(a, b).ok() && SameRest(a, b);
}

// A swap of two names could be applied again, so the history has to tell that it has been.
std::string MessageOf(const MigrationRequest& request) {
  const JointChanges& changes = request.changes;
  std::string words = "Migrate the skeleton";
  if (!request.to.empty()) absl::StrAppend(&words, " to ", request.to);
  if (!changes.renames.empty())
    absl::StrAppend(&words, ", rename ", absl::StrJoin(changes.renames, " ", absl::PairFormatter("=")));
  if (!changes.removals.empty()) absl::StrAppend(&words, ", remove ", absl::StrJoin(changes.removals, " "));
  if (!changes.parents.empty())
    absl::StrAppend(&words, ", reparent ", absl::StrJoin(changes.parents, " ", absl::PairFormatter("=")));
  std::string summary = Shortened(Printable(words), kSummaryBytes);
  if (summary != words) absl::StrAppend(&summary, " #", Hex(Sha256::Of(words).substr(0, 4)));
  return request.message.empty() ? summary : absl::StrCat(ToUtf8(request.message), " (", summary, ")");
}

// The newest version before `newest` that has other joints, if there is one.
absl::StatusOr<std::optional<Skeleton>> EarlierJoints(const Client& client, const Asset& newest) {
  for (uint32_t version = newest.info.version() - 1; version > 0; --version) {
    KEYREEL_ASSIGN_OR_RETURN(Asset old, client.Get(VersionId(AssetNumber(newest.info.id()), version), {.mesh = false}));
    if (old.bundle.skeleton.joints != newest.bundle.skeleton.joints) return std::move(old.bundle.skeleton);
  }
  return std::nullopt;
}

absl::StatusOr<MigrationPlan> PlanJoints(Session& session, const Client& client, const MigrationRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo named, client.Describe(request.skeleton));
  if (named.has_expire_time()) return UsageError(request.skeleton + " is temporary. Give a stored skeleton.");
  const bool is_skeleton = named.type() == v1::ASSET_TYPE_SKELETON;
  KEYREEL_ASSIGN_OR_RETURN(Asset newest,
                           client.Get(VersionId(AssetNumber(is_skeleton ? named.id() : named.skeleton()), 0)));
  const Skeleton head = newest.bundle.skeleton;
  const std::string message = MessageOf(request);
  Bundle target;
  if (!request.to.empty()) {
    SourceCache cache;
    KEYREEL_ASSIGN_OR_RETURN(LoadedBundle loaded, LoadCharacter(session, request.to, request.reading, cache));
    target = std::move(loaded.bundle);
  }
  const bool from_old = is_skeleton && named.version() < newest.info.version();
  if (from_old && !request.to.empty()) {
    return UsageError(absl::StrCat(request.skeleton, " is not the newest version, so it is migrated to that. ",
                                   "Leave out --to, or the version."));
  }
  const bool done = from_old || (request.to.empty() ? newest.info.provenance().message() == message ||
                                                          !Migration::WouldChange(head, request.changes)
                                                    : SameJoints(target.skeleton, head));
  std::optional<Skeleton> before;
  if (from_old) {
    KEYREEL_ASSIGN_OR_RETURN(Asset old, client.Get(named.id(), {.mesh = false}));
    before = std::move(old.bundle.skeleton);
  } else if (done) {
    KEYREEL_ASSIGN_OR_RETURN(before, EarlierJoints(client, newest));
  }
  absl::StatusOr<Migration> migration = done ? Migration::Create(before.value_or(head), request.changes, head)
                                        : request.to.empty()
                                            ? Migration::Create(head, request.changes)
                                            : Migration::Create(head, request.changes, target.skeleton);
  KEYREEL_RETURN_IF_ERROR(About(newest.info.name(), migration.status()));
  return MigrationPlan{*std::move(migration), std::move(newest), done, target.mesh, message};
}

// Whether what is on `skeleton` needs no new version. A joint that was added is at rest in it.
bool IsSettled(const MigrationPlan& plan, const Skeleton& skeleton) {
  const Migration& migration = plan.migration;
  if (plan.skeleton_is_done && skeleton.joints == migration.after().joints) return true;
  const auto changes = [&](const Joint& joint) {
    return migration.renames().contains(joint.name) || migration.removed().contains(joint.name);
  };
  return absl::c_none_of(skeleton.joints, changes) && CheckFit(skeleton, migration.after()).ok() &&
         SameRest(skeleton, migration.after());
}

// An edit such as add-root puts a clip on a skeleton of its own, which has all of the old joints.
absl::Status WarnOfKindred(Session& session, const Client& client, const MigrationRequest& request,
                           const MigrationPlan& plan) {
  const Migration& migration = plan.migration;
  const JointChanges changes{
      migration.renames(), {migration.removed().begin(), migration.removed().end()}, request.changes.parents};
  KEYREEL_ASSIGN_OR_RETURN(const Page<v1::VersionInfo> skeletons,
                           client.ListAssets(ProjectOf(plan.skeleton.info.name()), {.type = v1::ASSET_TYPE_SKELETON}));
  for (const v1::VersionInfo& info : skeletons.items) {
    if (info.id() == plan.skeleton.info.id()) continue;
    KEYREEL_ASSIGN_OR_RETURN(const Asset other, client.Get(info.id(), {.mesh = false}));
    const JointIndex joints = IndexJoints(other.bundle.skeleton);
    if (absl::c_all_of(migration.before().joints, [&](const Joint& it) { return joints.contains(it.name); }) &&
        Migration::WouldChange(other.bundle.skeleton, changes)) {
      session.Warn(absl::StrCat(info.name(),
                                " has the old joints too, and what is on it stays as it is. To carry that ",
                                "over, migrate it with the same renames and removals, and no --to."));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<v1::VersionInfo>> ListBehind(Session& session, const Client& client, bool developers,
                                                        MigrationPlan& plan) {
  const int64_t number = AssetNumber(plan.skeleton.info.id());
  KEYREEL_ASSIGN_OR_RETURN(Page<v1::VersionInfo> all,
                           client.ListAssets(ProjectOf(plan.skeleton.info.name()), {.developers = developers}));
  std::map<std::string, bool> settled_by_pin;
  std::set<std::string> listed;
  std::vector<v1::VersionInfo> behind;
  const auto is_settled = [&](const std::string& pin) -> absl::StatusOr<bool> {
    if (const auto known = settled_by_pin.find(pin); known != settled_by_pin.end()) return known->second;
    KEYREEL_ASSIGN_OR_RETURN(const Asset pinned, client.Get(pin, {.mesh = false}));
    return settled_by_pin[pin] = IsSettled(plan, pinned.bundle.skeleton);
  };
  for (v1::VersionInfo& info : all.items) {
    if (AssetNumber(info.skeleton()) != number) continue;
    listed.insert(info.id());
    KEYREEL_ASSIGN_OR_RETURN(const bool settled, is_settled(info.skeleton()));
    plan.settled += settled ? 1 : 0;
    if (!settled) behind.push_back(std::move(info));
  }
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Pin> pins, client.ListDependents(VersionId(number, 0)));
  size_t left_out = 0;
  for (const v1::Pin& pin : pins) {
    if (pin.pinned() != pin.info().skeleton() || listed.contains(pin.info().id())) continue;
    KEYREEL_ASSIGN_OR_RETURN(const bool settled, is_settled(pin.pinned()));
    left_out += settled ? 0 : 1;
  }
  if (left_out > 0) {
    session.Note(absl::StrCat("It leaves ", Counted(left_out, "asset"),
                              " on the old joints: in the trash, in other projects",
                              developers ? "." : ", or in developers' folders, which --developers takes too."));
  }
  return behind;
}

absl::Status Stage(const Client& client, const std::vector<v1::VersionInfo>& assets, MigrationPlan& plan) {
  Stager stager;
  for (const v1::VersionInfo& asset : assets) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::Pin> pins, client.ListUses(asset.id()));
    stager.Add(asset, pins);
  }
  stager.Stage([](const v1::VersionInfo& asset) { return asset.type() == v1::ASSET_TYPE_MESH; });
  while (!stager.done()) {
    if (stager.StageFree()) continue;
    // A clip in a ring can do without its preview. Whatever else is in one will fail, and say why.
    const auto opens_ring = [&](const v1::VersionInfo& asset) {
      return asset.type() == v1::ASSET_TYPE_CLIP && stager.InRing(asset);
    };
    if (!stager.Stage(opens_ring)) stager.StageRest();
    for (const v1::VersionInfo& asset : stager.stages().back()) plan.loses_preview.insert(asset.id());
  }
  plan.stages = stager.stages();
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<MigrationPlan> PlanMigration(Session& session, const MigrationRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(MigrationPlan plan, PlanJoints(session, client, request));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<v1::VersionInfo> assets, ListBehind(session, client, request.developers, plan));
  KEYREEL_RETURN_IF_ERROR(WarnOfKindred(session, client, request, plan));
  KEYREEL_RETURN_IF_ERROR(Stage(client, assets, plan));
  return plan;
}

}  // namespace keyreel
