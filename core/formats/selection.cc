#include "core/formats/selection.h"

#include <algorithm>

#include "core/edit/bind_by_name.h"
#include "core/edit/build.h"
#include "core/edit/joint_match.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/references.h"

namespace keyreel {
namespace {

constexpr size_t kClipsListed = 20;

std::string ListClips(const Document& document) {
  if (document.clips.empty()) return "It has no clips.";
  std::string list = "Its clips are ";
  for (size_t index = 0; index < document.clips.size(); ++index) {
    if (index == kClipsListed) return absl::StrCat(list, " and ", document.clips.size() - index, " more.");
    absl::StrAppend(&list, index == 0 ? "" : ", ", Quoted(document.clips[index].name));
  }
  return list + ".";
}

bool Moves(const Clip& clip) {
  const auto changes = [](const auto& entry) { return Changes(*entry.second); };
  return std::any_of(clip.tracks.begin(), clip.tracks.end(), changes) ||
         std::any_of(clip.curves.begin(), clip.curves.end(), changes);
}

}  // namespace

Document ToDocument(Bundle bundle) {
  Document document{.skeleton = std::move(bundle.skeleton),
                    .mesh = std::move(bundle.mesh),
                    .composition = std::move(bundle.composition),
                    .dependencies = std::move(bundle.dependencies)};
  if (bundle.clip) document.clips.push_back(*std::move(bundle.clip));
  return document;
}

absl::StatusOr<size_t> FindClip(const Document& document, absl::string_view name) {
  for (const bool exact : {true, false}) {
    std::vector<size_t> found;
    for (size_t index = 0; index < document.clips.size(); ++index) {
      const std::string& own = document.clips[index].name;
      if (exact ? own == name : NameKey(own) == NameKey(name)) found.push_back(index);
    }
    if (found.size() == 1) return found.front();
    if (found.size() > 1) {
      return Invalid("clips ", found[0], " and ", found[1], " are both named ", Quoted(name),
                     ". Pick with --clip-index.");
    }
  }
  return absl::NotFoundError(absl::StrCat("no clip is named ", Quoted(name), ". ", ListClips(document)));
}

absl::Status CheckClipIndex(const Document& document, size_t index) {
  if (index < document.clips.size()) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("there is no clip ", index, ", counting from 0. ", ListClips(document)));
}

std::vector<std::string> FindIdleClips(const Document& document) {
  const std::vector<Clip>& clips = document.clips;
  const bool has_moving_take = document.has_takes && std::any_of(clips.begin(), clips.end(), Moves);
  std::vector<std::string> reasons;
  for (const Clip& clip : clips) {
    // A whole clip that Keyreel itself wrote is empty on purpose.
    const bool empty = IsEmpty(clip) && !(clip.complete && clips.size() == 1);
    reasons.emplace_back(empty ? "empty" : has_moving_take && !Moves(clip) ? "still" : "");
  }
  return reasons;
}

absl::StatusOr<Bundle> OnlyBundle(const Document& document) {
  if (document.clips.size() > 1) {
    return Invalid("only one clip can be used. Pick it with --clip or --clip-index. ", ListClips(document));
  }
  Bundle bundle{.skeleton = document.skeleton,
                .mesh = document.mesh,
                .composition = document.composition,
                .dependencies = document.dependencies};
  if (!document.clips.empty()) bundle.clip = document.clips.front();
  DropUnusedDependencies(bundle);
  return bundle;
}

absl::Status AdoptJointNames(const Skeleton& skeleton, const v1::ImportOptions& options, Document& document,
                             Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const JointRenames saved, ParseRenames({options.rename().begin(), options.rename().end()}));
  KEYREEL_ASSIGN_OR_RETURN(const JointRenames renames, MatchJoints(document.skeleton, skeleton, saved, warnings));
  if (renames.empty()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(document.mesh, RenameJoints(renames, document.mesh));
  document.skeleton = RenameJoints(renames, std::move(document.skeleton));
  for (Clip& clip : document.clips) clip = RenameJoints(renames, std::move(clip));
  return absl::OkStatus();
}

absl::Status BindDocument(Document& document, const Bundle& character, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const NameBinding binding, NameBinding::Create(document.skeleton, character.skeleton));
  KEYREEL_RETURN_IF_ERROR(binding.CheckMovesShared(document.clips));
  binding.ListMismatches(warnings);
  const bool same_build = SameBuild(document.skeleton, character.skeleton);
  if (same_build) binding.ListRetargetNeeds(document.clips, warnings);
  for (Clip& clip : document.clips) {
    KEYREEL_ASSIGN_OR_RETURN(clip, binding.Apply(clip));
  }
  if (!same_build) {
    warnings.emplace_back(
        "its joints are of another size or scale than the skeleton's. Check the file's unit, or use `keyreel retarget` "
        "rather than binding.");
  }
  document.skeleton = character.skeleton;
  if (document.mesh && !Validate(*document.mesh, document.skeleton).ok()) {
    warnings.emplace_back("its mesh was left out, as it uses joints that the skeleton lacks.");
    document.mesh = nullptr;
  }
  if (!document.mesh) document.mesh = character.mesh;
  return absl::OkStatus();
}

}  // namespace keyreel
