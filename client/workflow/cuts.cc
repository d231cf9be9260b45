#include "client/workflow/cuts.h"

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "client/workflow/recipe.h"
#include "client/workflow/shipment.h"
#include "core/edit/recut.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr uint64_t kMaxListBytes = uint64_t{16} << 20;

// For work that is done only to compare with, and was told of when it was first done.
class QuietSession : public Session {
 public:
  explicit QuietSession(Session& session) : session_(session) {}

  absl::StatusOr<ClientOptions> client_options() const override { return session_.client_options(); }
  absl::StatusOr<Client> client() override { return session_.client(); }
  void Note(absl::string_view /*message*/) override {}
  void Warn(absl::string_view /*message*/) override {}
  CallOptions WithProgress(const std::string& label) override { return session_.WithProgress(label); }

 private:
  Session& session_;
};

bool ChangesTime(const v1::RecipeStep& step) {
  return !step.edit().words().empty() && (step.edit().words(0) == "retime" || step.edit().words(0) == "reverse");
}

// A recipe counts in frames, which would then be other moments.
absl::Status CheckSameRate(Session& session, const std::string& before, const std::string& after, SourceCache& cache) {
  KEYREEL_ASSIGN_OR_RETURN(const Source old_take, cache.Load(session, before));
  KEYREEL_ASSIGN_OR_RETURN(const Source new_take, cache.Load(session, after));
  if (old_take.document.clips.empty() || new_take.document.clips.empty()) return absl::OkStatus();
  const double old_rate = old_take.document.clips.front().frame_rate.PerSecond();
  const double new_rate = new_take.document.clips.front().frame_rate.PerSecond();
  if (old_rate == new_rate) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("its take had ", old_rate, " frames a second and now has ", new_rate,
                   ". Reimport the take at the old rate, or run keyreel cut with a list for the new one."));
}

// The cut as `recipe` makes it, in place of its own. Whatever its own does not account for was done by hand.
absl::StatusOr<Changed> Rebuild(Session& session, const LoadedBundle& cut, const v1::Recipe& own,
                                const v1::Recipe& recipe, const MergeChoices& choices, SourceCache& cache) {
  const Bundle& current = cut.bundle;
  if (recipe.SerializeAsString() == own.SerializeAsString()) return Changed{.bundle = current};
  QuietSession quiet(session);
  KEYREEL_ASSIGN_OR_RETURN(const Changed base, FollowRecipe(quiet, cut.label, own, cache));
  KEYREEL_ASSIGN_OR_RETURN(Changed fresh, FollowRecipe(session, cut.label, recipe, cache));
  std::vector<std::string> warnings;
  KEYREEL_ASSIGN_OR_RETURN(const bool same_keys, SameMotion(base.bundle, fresh.bundle));
  KEYREEL_ASSIGN_OR_RETURN(fresh.bundle,
                           About(cut.label, Recut(current, base.bundle, fresh.bundle, choices, warnings)));
  const bool same_range = recipe.first_frame() == own.first_frame() && recipe.last_frame() == own.last_frame();
  // A solve that changed only other parts of the take is no reason for a version.
  if (same_keys && same_range && fresh.bundle.skeleton.joints == current.skeleton.joints &&
      fresh.bundle.clip->events == current.clip->events) {
    return Changed{.bundle = current};
  }
  if (!same_range && !current.clip->events.empty() && absl::c_any_of(recipe.steps(), ChangesTime))
    warnings.emplace_back(
        "it is retimed or reversed, so its events may not be on their frames of the take. Check them.");
  session.WarnAll(warnings, cut.label);
  if (fresh.bundle.skeleton.joints == current.skeleton.joints) {
    fresh.bundle.skeleton = current.skeleton;
    fresh.bundle.mesh = current.mesh;
    fresh.skeleton.clear();
  }
  return fresh;
}

}  // namespace

absl::StatusOr<Changed> UpdateCut(Session& session, const LoadedBundle& cut, const MergeChoices& choices,
                                  SourceCache& cache) {
  const v1::Recipe own = cut.info.value_or(v1::VersionInfo()).provenance().recipe();
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo take,
                           About(cut.label + ": its take", client.Describe(VersionId(AssetNumber(own.take()), 0))));
  if (AssetNumber(own.take()) != 0 && take.id() != own.take())
    KEYREEL_RETURN_IF_ERROR(About(cut.label, CheckSameRate(session, own.take(), take.id(), cache)));
  v1::Recipe recipe = own;
  recipe.set_take(take.id());
  KEYREEL_ASSIGN_OR_RETURN(Changed changed, Rebuild(session, cut, own, recipe, choices, cache));
  changed.summary = absl::StrCat("Update from ", take.name(), "@", take.version());
  return changed;
}

absl::Status Cutter::Prepare(Session& session, const std::string& take, const std::string& list) {
  if (IsFile(take)) {
    return UsageError(absl::StrCat(take, " is a file, and a cut remembers a stored take. Upload it first, as in: ",
                                   "keyreel upload ", take, " --name hero/takes/NAME"));
  }
  path_ = list;
  KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<InputFile> file, InputFile::Open(list));
  KEYREEL_RETURN_IF_ERROR(About(list, CheckSize(file->size(), kMaxListBytes, "the cut list")));
  KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(list));
  absl::StatusOr<CutList> parsed = ParseCutList(bytes);
  KEYREEL_RETURN_IF_ERROR(AboutFile(list, parsed.status()));
  list_ = *std::move(parsed);
  if (list_.several_takes)
    session.Warn(
        absl::StrCat(list, ": its rows name several takes, but all are cut from ", take, ". Give each take a list."));

  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(take_, client.Describe(take));
  if (take_.has_expire_time()) return UsageError(take + " will expire, and a cut remembers its take. Upload it first.");
  if (take_.type() != v1::ASSET_TYPE_CLIP)
    return Invalid(take, " is ", TypeWords(take_.type()), ". Only a clip is cut.");
  KEYREEL_ASSIGN_OR_RETURN(const Source source, cache_.Load(session, take_.id()));
  const Clip& clip = source.document.clips.front();
  numbering_ = {.frame_rate = clip.frame_rate, .first_frame = clip.first_frame, .timecode = clip.timecode};

  std::map<std::string, size_t> lines;
  for (size_t row = 0; row < size(); ++row) {
    const absl::StatusOr<std::string> name = NameOf(list_.rows[row]);
    if (!name.ok()) continue;
    if (const auto [first, added] = lines.emplace(NameKey(*name), list_.rows[row].line); !added)
      return Invalid(PlaceOf(row), ": line ", first->second, " also makes ", *name, ". Rename one.");
  }
  return absl::OkStatus();
}

std::string Cutter::PlaceOf(size_t row) const { return absl::StrCat(path_, ":", list_.rows[row].line); }

absl::StatusOr<std::string> Cutter::NameOf(const CutRow& row) const {
  if (row.name.empty()) return Invalid("the cut has no name. Give it one.");
  const std::string project = NameKey(ProjectOf(take_.name())) + "/";
  if (options_.folder.empty() && absl::StartsWith(NameKey(row.name), project)) return NormalizeName(row.name);
  return NormalizeName(absl::StrCat(options_.folder.empty() ? take_.name() : options_.folder, "/", row.name));
}

absl::StatusOr<PlannedUpload> Cutter::PlanRow(Session& session, size_t row) {
  return About(PlaceOf(row), Cut(session, list_.rows[row]));
}

absl::StatusOr<PlannedUpload> Cutter::Cut(Session& session, const CutRow& row) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string name, NameOf(row));
  if (NameKey(name) == NameKey(take_.name())) return Invalid(name, " is the take itself. Give the cut another name.");
  KEYREEL_ASSIGN_OR_RETURN(const FrameSpan frames,
                           About(name, FramesOf(list_, row, numbering_, options_.timecode_rate)));
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const absl::StatusOr<v1::VersionInfo> found = client.Describe(name);
  if (!found.ok() && !absl::IsNotFound(found.status())) return found.status();
  const bool continues = found.ok() && !options_.replace;
  if (continues && AssetNumber(found->provenance().recipe().take()) != AssetNumber(take_.id())) {
    return absl::AlreadyExistsError(
        absl::StrCat(name, " exists, and is no cut of ", take_.name(), ". Give another name, or --replace."));
  }
  v1::Recipe recipe = continues ? found->provenance().recipe() : v1::Recipe();
  recipe.set_take(take_.id());
  recipe.set_first_frame(frames.first);
  recipe.set_last_frame(frames.last);
  LoadedBundle source{.label = name};
  Changed changed;
  if (continues) {
    KEYREEL_ASSIGN_OR_RETURN(source, LoadBundle(session, found->id()));
    source.label = name;
    KEYREEL_ASSIGN_OR_RETURN(changed,
                             Rebuild(session, source, found->provenance().recipe(), recipe, options_.choices, cache_));
  } else {
    KEYREEL_ASSIGN_OR_RETURN(changed, FollowRecipe(session, name, recipe, cache_));
    changed.bundle.clip->name = std::string(LastSegmentOf(name));
    changed.bundle.clip->name_is_provenance = false;
  }
  changed.summary =
      absl::StrCat("Cut frames ", frames.first, " to ", frames.last, " of ", take_.name(), "@", take_.version());
  return PlanChange(session, source, std::move(changed), name, options_.message);
}

}  // namespace keyreel
