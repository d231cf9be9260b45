#include "core/formats/bvh/names.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/formats/bvh/words.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::bvh {
namespace {

constexpr const char* kUnnamed = "Joint";

// For each name that is taken, the last number that was put after it.
using TakenNames = absl::flat_hash_map<std::string, int>;

std::string Take(std::string wanted, TakenNames& taken) {
  constexpr size_t kRoomForNumber = 6;
  if (wanted.size() + kRoomForNumber > kMaxNameBytes) wanted = kUnnamed;
  std::string name = wanted;
  while (!taken.emplace(name, 1).second) name = absl::StrCat(wanted, "_", ++taken[wanted]);
  return name;
}

}  // namespace

std::string EndSiteName(absl::string_view parent) { return absl::StrCat(parent, "_End"); }

void MakeNamesUnique(Skeleton& skeleton, const std::vector<bool>& end_sites, Warnings& warnings) {
  const JointIndex firsts = IndexJoints(skeleton);
  TakenNames taken;
  for (const Joint& joint : skeleton.joints) taken.emplace(joint.name, 1);
  // A parent's name in the file is the qualifier, so that names do not grow along a chain of duplicates.
  std::vector<std::string> given;
  size_t renamed = 0;
  std::string example;
  for (Joint& joint : skeleton.joints) {
    const size_t index = given.size();
    const bool unnamed = joint.name.empty();
    given.push_back(unnamed ? kUnnamed : joint.name);
    if (unnamed && end_sites[index]) {
      joint.name = Take(EndSiteName(skeleton.joints[joint.parent].name), taken);
    } else if (unnamed || firsts.at(joint.name) != static_cast<int>(index)) {
      joint.name =
          Take(joint.parent == Joint::kNoParent ? given[index] : absl::StrCat(given[joint.parent], "/", given[index]),
               taken);
      if (renamed++ == 0) example = joint.name;
    }
  }
  if (renamed == 1) warnings.push_back("a joint has no name of its own, so it is named " + Quoted(example) + ".");
  if (renamed > 1) {
    warnings.push_back(
        absl::StrCat(renamed, " joints have no name of their own, so they have names such as ", Quoted(example), "."));
  }
}

std::string WritableName(absl::string_view name) {
  std::string written(name);
  std::replace_if(
      written.begin(), written.end(), [](char c) { return IsBlank(c) && c != ' '; }, '_');
  if (written.front() == ' ') written.front() = '_';
  if (written.back() == ' ') written.back() = '_';
  if (FindOpeningBrace(written) != absl::string_view::npos) std::replace(written.begin(), written.end(), '{', '_');
  return written;
}

}  // namespace keyreel::bvh
