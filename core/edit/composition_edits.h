// Edits of any part of a composition, which keep the other parts that mention it in step. The caller validates the
// result.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

// The way from a composition to one of the messages in it, such as montage.slots.0.segments.2.
using PartPath = std::string;

// Null if there is none.
const google::protobuf::Message* FindPart(const v1::Composition& composition, const PartPath& path);
google::protobuf::Message* FindPart(v1::Composition& composition, const PartPath& path);

// The number at the end of the path to an entry of a list, and the path to what has that list.
int IndexOfPart(const PartPath& path);
PartPath OwnerOfPart(const PartPath& path);

PartPath PathOfTrack(const v1::Composition& composition, int track);

// Removes an entry of a list, and mends or removes whatever named it.
absl::Status RemovePart(const PartPath& path, const Dependencies& dependencies, v1::Composition& composition);

// Where `after` has renamed a section, pose, node, state or parameter of `before`, renames each mention of it too.
void FollowRenames(const v1::Composition& before, v1::Composition& after);

// `wanted`, or else the first of "wanted 2", "wanted 3" and so on that no entry of `list` is called.
template <typename List>
std::string FreeName(const List& list, const std::string& wanted) {
  std::string name = wanted;
  const auto has_it = [&](const auto& entry) { return entry.name() == name; };
  for (int number = 2; std::any_of(list.begin(), list.end(), has_it); ++number)
    name = wanted + " " + std::to_string(number);
  return name;
}

// Makes `pose` just these local transforms, one for each joint, and these curves.
void RecordPose(const Skeleton& skeleton, const std::vector<Transform>& local,
                const std::map<std::string, float>& curves, v1::AssetPose& pose);

}  // namespace keyreel
