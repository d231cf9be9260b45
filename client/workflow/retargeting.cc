#include "client/workflow/retargeting.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/body_shape.h"
#include "core/formats/roblox/roblox.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr uint64_t kMaxMapBytes = uint64_t{64} << 20;

}  // namespace

absl::StatusOr<JointMap> ReadJointMap(const std::string& path) {
  KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<InputFile> file, InputFile::Open(path));
  KEYREEL_RETURN_IF_ERROR(About(path, CheckSize(file->size(), kMaxMapBytes, "the joint map")));
  KEYREEL_ASSIGN_OR_RETURN(const std::string text, ReadWholeFile(path));
  return About(path, ParseJointMap(text));
}

bool PairsAnything(const JointMap& map) {
  return absl::c_any_of(map, [](const JointPair& pair) { return !pair.source.empty() && !pair.target.empty(); });
}

absl::StatusOr<LoadedBundle> LoadCharacter(Session& session, const std::string& text, const v1::ImportOptions& options,
                                           SourceCache& cache) {
  if (!NamesSource(text)) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle rig, BuiltInCharacter(text, options.mesh()));
    return LoadedBundle{text, std::move(rig)};
  }
  KEYREEL_ASSIGN_OR_RETURN(Source source, cache.Load(session, text, options));
  return LoadedBundle{text, {std::move(source.document.skeleton), source.document.mesh}, std::move(source.info)};
}

absl::StatusOr<Changed> RetargetTo(Session& session, const std::string& label, const LoadedBundle& source,
                                   const LoadedBundle& target, const std::optional<JointMap>& map) {
  if (!source.bundle.clip) {
    return Invalid(source.label, source.bundle.composition ? ": it is not a clip. Retarget each clip that it plays."
                                                           : ": it has no clip to retarget.");
  }
  const Skeleton& from = source.bundle.skeleton;
  const Skeleton& to = target.bundle.skeleton;
  const JointMap pairs = map ? *map : GuessJointMap(from, to);
  std::vector<std::string> warnings;
  const bool by_modes = !map && RetargetsByModes(from, to);
  if (by_modes) session.Note(target.label + " has the same joints, so its retarget_modes are used, and no map.");
  absl::StatusOr<Clip> clip = by_modes ? BakeRetargetModes(*source.bundle.clip, from, to, &warnings)
                                       : Retarget(*source.bundle.clip, from, to, pairs, &warnings);
  if (!map && absl::IsInvalidArgument(clip.status()) && !PairsAnything(pairs)) {
    return Invalid(label, ": the names of their joints do not tell which follows which. Write a joint map with ",
                   "--write-map FILE.csv, fill it in, and give it to --map.");
  }
  Changed changed{.bundle = target.bundle, .summary = absl::StrCat("Retarget ", source.label, " to ", target.label)};
  KEYREEL_ASSIGN_OR_RETURN(changed.bundle.clip, About(label, std::move(clip)));
  session.WarnAll(warnings, source.label);
  for (const LoadedBundle* side : {&source, &target}) {
    const Skeleton& skeleton = side->bundle.skeleton;
    if (map || by_modes || !humanoid::GuessBodyByShape(skeleton, humanoid::GuessBody(skeleton))) continue;
    session.Note(side->label + ": its joints' names show no body, so its shape was used. --write-map lists the pairs.");
  }
  changed.bundle.dependencies = source.bundle.dependencies;
  if (target.info && !target.info->has_expire_time()) changed.skeleton = target.info->id();
  v1::RetargetStep& step = *changed.steps.emplace_back().mutable_retarget();
  // Left empty, it is the skeleton that the server puts the clip on.
  step.set_to(NamesSource(target.label) ? "" : target.label);
  if (map) step.set_joint_map(FormatJointMap(*map));
  return changed;
}

}  // namespace keyreel
