#include "core/formats/shipping/one_skeleton.h"

#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "core/edit/build.h"
#include "core/formats/selection.h"
#include "core/model/digests.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

std::string MeshKey(const Bundle& bundle) { return bundle.mesh ? absl::StrJoin(bundle.mesh->blob_digests(), "") : ""; }

// Whether a skeleton with `joints` has most of `other`'s, and needs no new root above them.
bool CanTake(const JointIndex& joints, const Skeleton& other) {
  size_t lacking = 0;
  std::vector<const Joint*> tops;
  for (const Joint& joint : other.joints) {
    const Joint* top = joint.parent == Joint::kNoParent ? &joint : tops[joint.parent];
    tops.push_back(top);
    if (!joints.contains(joint.name)) {
      ++lacking;
    } else if (!joints.contains(top->name)) {
      return false;
    }
  }
  return 2 * lacking <= other.joints.size();
}

// Whether it also has the parent of each joint that they share, so that a root under the top still carries the hips.
bool CanTakeAsItHangs(const JointIndex& joints, const Skeleton& other) {
  return CanTake(joints, other) && absl::c_none_of(other.joints, [&](const Joint& it) {
           return it.parent != Joint::kNoParent && joints.contains(it.name) &&
                  !joints.contains(other.joints[it.parent].name);
         });
}

// For each clip, how many of the clips its skeleton `takes`.
std::vector<size_t> CountCovered(const std::vector<NamedBundle>& clips,
                                 bool (*takes)(const JointIndex&, const Skeleton&)) {
  struct Hierarchy {
    const Skeleton* skeleton = nullptr;
    size_t users = 0;
    size_t covered = 0;
  };
  std::map<std::string, Hierarchy> hierarchies;
  std::vector<const Hierarchy*> own;
  for (const NamedBundle& clip : clips) {
    Hierarchy& hierarchy = hierarchies[HierarchyDigest(clip.bundle.skeleton)];
    hierarchy.skeleton = &clip.bundle.skeleton;
    ++hierarchy.users;
    own.push_back(&hierarchy);
  }
  for (auto& [digest, hierarchy] : hierarchies) {
    const JointIndex joints = IndexJoints(*hierarchy.skeleton);
    for (const auto& [other_digest, other] : hierarchies) {
      if (takes(joints, *other.skeleton)) hierarchy.covered += other.users;
    }
  }
  std::vector<size_t> counts;
  counts.reserve(own.size());
  for (const Hierarchy* hierarchy : own) counts.push_back(hierarchy->covered);
  return counts;
}

// The clips by their claim to give the file its character, the best first.
std::vector<const NamedBundle*> Ranked(const std::vector<NamedBundle>& clips) {
  std::vector<std::pair<std::string, std::string>> keys;
  std::map<std::string, size_t> users;
  for (const NamedBundle& clip : clips) {
    const Skeleton& skeleton = clip.bundle.skeleton;
    const auto& [mesh, joints] =
        keys.emplace_back(MeshKey(clip.bundle), JointsDigest(skeleton, skeleton.joints.size()));
    users[mesh] += mesh.empty() ? 0 : 1;
    ++users[joints];
  }
  const std::vector<size_t> covered = CountCovered(clips, CanTake);
  const std::vector<size_t> hanging = CountCovered(clips, CanTakeAsItHangs);
  const auto claim = [&](const NamedBundle* clip) {
    const size_t index = clip - clips.data();
    return std::tuple(!clip->bundle.skeleton.placeholder, covered[index], hanging[index], users.at(keys[index].first),
                      users.at(keys[index].second));
  };
  std::vector<const NamedBundle*> ranked;
  ranked.reserve(clips.size());
  for (const NamedBundle& clip : clips) ranked.push_back(&clip);
  absl::c_stable_sort(ranked, [&](const NamedBundle* a, const NamedBundle* b) { return claim(a) > claim(b); });
  return ranked;
}

// Gives `skeleton` the joints of `own` that it lacks, such as a weapon that only some clips move.
absl::Status AddJoints(const Skeleton& own, const std::string& lead, Skeleton& skeleton, std::set<std::string>& added) {
  JointIndex joints = IndexJoints(skeleton);
  std::set<std::string> lacking;
  for (const Joint& joint : own.joints) {
    if (!joints.contains(joint.name)) lacking.insert(joint.name);
  }
  if (!CanTake(joints, own)) {
    return Invalid("it has joints that the character of ", Quoted(lead), " lacks, such as ", Quoted(*lacking.begin()),
                   ". Retarget it, or move it out of the folder.");
  }
  for (Joint joint : own.joints) {
    if (!joints.emplace(joint.name, skeleton.joints.size()).second) continue;
    if (joint.parent != Joint::kNoParent) joint.parent = joints.at(own.joints[joint.parent].name);
    skeleton.joints.push_back(std::move(joint));
  }
  added.merge(lacking);
  return absl::OkStatus();
}

// Across a migration, a renamed joint would count as one more, which no skin follows.
absl::Status CheckSameGeneration(const NamedBundle& clip, const std::vector<const NamedBundle*>& ranked) {
  const auto asset_of = [](const NamedBundle& it) {
    return absl::string_view(it.skeleton).substr(0, it.skeleton.find('@'));
  };
  const NamedBundle& lead =
      **absl::c_find_if(ranked, [&](const NamedBundle* it) { return asset_of(*it) == asset_of(clip); });
  const Skeleton& own = clip.bundle.skeleton;
  if (clip.skeleton == lead.skeleton || CheckFit(own, lead.bundle.skeleton).ok() ||
      CheckFit(lead.bundle.skeleton, own).ok())
    return absl::OkStatus();
  return Invalid("it is on ", clip.skeleton, " and ", Quoted(lead.name), " on ", lead.skeleton,
                 ", whose joints differ. Label versions from one side of the migration, or migrate the rest.");
}

absl::StatusOr<Clip> OnSkeleton(const Bundle& bundle, const Skeleton& skeleton, Warnings& warnings) {
  if (bundle.skeleton.joints == skeleton.joints) return *bundle.clip;
  if (CheckFit(bundle.skeleton, skeleton).ok()) {
    if (!SameBuild(bundle.skeleton, skeleton))
      warnings.emplace_back("its joints are of another size than the character's. Retarget it, or check its unit.");
    return Bind(*bundle.clip, bundle.skeleton, skeleton);
  }
  Document document{.skeleton = bundle.skeleton, .clips = {*bundle.clip}};
  KEYREEL_RETURN_IF_ERROR(BindDocument(document, {.skeleton = skeleton}, warnings));
  return std::move(document.clips.front());
}

MeshPtr ChooseMesh(const std::vector<const NamedBundle*>& ranked, const Skeleton& skeleton, Warnings& warnings) {
  const auto chosen = absl::c_find_if(ranked, [&](const NamedBundle* clip) {
    const Bundle& bundle = clip->bundle;
    return bundle.mesh && Validate(*bundle.mesh, skeleton).ok() && SameBuild(bundle.skeleton, skeleton);
  });
  const std::string key = chosen == ranked.end() ? "" : MeshKey((*chosen)->bundle);
  std::set<std::string> others;
  for (const NamedBundle* clip : ranked) {
    if (clip->bundle.mesh && MeshKey(clip->bundle) != key) others.insert(clip->name);
  }
  if (!others.empty()) {
    warnings.push_back(absl::StrCat("the file has ", key.empty() ? "no mesh" : "the mesh of " + Quoted((*chosen)->name),
                                    ", and leaves out what came with ", ListNames(others), "."));
  }
  return chosen == ranked.end() ? nullptr : (*chosen)->bundle.mesh;
}

}  // namespace

Document OnOneSkeleton(const std::vector<NamedBundle>& clips, std::vector<std::string>& failures, Warnings& warnings) {
  const std::vector<const NamedBundle*> ranked = Ranked(clips);
  Document document{.skeleton = ranked.front()->bundle.skeleton};
  std::set<std::string> added;
  std::vector<absl::Status> fits;
  fits.reserve(clips.size());
  for (const NamedBundle& clip : clips) {
    absl::Status& fit = fits.emplace_back(CheckSameGeneration(clip, ranked));
    if (fit.ok()) fit = AddJoints(clip.bundle.skeleton, ranked.front()->name, document.skeleton, added);
  }
  if (!added.empty())
    warnings.push_back(absl::StrCat("only some clips have ", ListNames(added), ", which rest in the others."));
  for (size_t index = 0; index < clips.size(); ++index) {
    const auto& [name, bundle, pinned] = clips[index];
    Warnings own;
    absl::StatusOr<Clip> clip = fits[index].ok() ? OnSkeleton(bundle, document.skeleton, own) : fits[index];
    for (const std::string& warning : own) warnings.push_back(absl::StrCat(name, ": ", warning));
    if (clip.ok()) {
      document.clips.push_back(*std::move(clip));
    } else {
      failures.push_back(absl::StrCat(name, ": ", clip.status().message()));
    }
  }
  document.mesh = ChooseMesh(ranked, document.skeleton, warnings);
  return document;
}

}  // namespace keyreel
