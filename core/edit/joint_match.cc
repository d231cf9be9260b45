#include "core/edit/joint_match.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr int kNoMatch = -1;
// Matching takes time with the square of the levels, and a name may be nothing but namespaces.
constexpr size_t kMaxLevels = 16;

// All of `name` if it has no namespace.
absl::string_view WithoutFirstNamespace(absl::string_view name) {
  if (const size_t end = name.find_first_of(":|"); end != absl::string_view::npos) return name.substr(end + 1);
  absl::string_view rest = name;
  if (!absl::ConsumePrefix(&rest, "mixamorig")) return name;
  while (!rest.empty() && absl::ascii_isdigit(rest.front())) rest.remove_prefix(1);
  return absl::ConsumePrefix(&rest, "_") ? rest : name;
}

std::string NamesOf(const Skeleton& skeleton, const std::vector<int>& joints) {
  std::set<std::string> names;
  for (const int joint : joints) names.insert(skeleton.joints[joint].name);
  return ListNames(names);
}

// One of the two skeletons, while it is matched.
struct Side {
  explicit Side(const Skeleton& own)
      : skeleton(own), matches(own.joints.size(), kNoMatch), in_doubt(own.joints.size()) {
    levels.reserve(own.joints.size());
    for (const Joint& joint : own.joints) levels.push_back(NamespaceLevels(joint.name));
  }

  bool Open(size_t joint) const { return matches[joint] == kNoMatch && !in_doubt[joint]; }

  const Skeleton& skeleton;
  std::vector<std::vector<absl::string_view>> levels;
  std::vector<int> matches;
  std::vector<bool> in_doubt;
};

// Joints that have one name once some namespaces are dropped.
struct Namesakes {
  std::vector<int> from;
  std::vector<int> to;
};

class Matcher {
 public:
  Matcher(const Skeleton& from, const Skeleton& to) : from_(from), to_(to) {}

  // Pairs the joints whose names are equal after dropping `dropped` namespaces between the two of them.
  void MatchByName(size_t dropped) {
    for (size_t theirs = 0; theirs <= dropped; ++theirs) {
      std::map<absl::string_view, Namesakes> by_name;
      for (size_t joint = 0; joint < from_.levels.size(); ++joint) {
        if (from_.Open(joint) && dropped - theirs < from_.levels[joint].size())
          by_name[from_.levels[joint][dropped - theirs]].from.push_back(static_cast<int>(joint));
      }
      for (size_t joint = 0; joint < to_.levels.size(); ++joint) {
        if (to_.Open(joint) && theirs < to_.levels[joint].size())
          by_name[to_.levels[joint][theirs]].to.push_back(static_cast<int>(joint));
      }
      for (auto& [name, namesakes] : by_name) Consider(std::move(namesakes));
    }
  }

  // With Spine=Chest and Chest=UpperChest, a file that has Spine and no UpperChest has the old names, so its Chest is
  // not the skeleton's.
  void MatchChains(const JointRenames& saved) {
    std::map<int, int> wanted;
    for (const auto& [own, other] : saved) {
      const std::vector<int> from = FindJoints(from_.skeleton, own);
      const std::vector<int> to = FindJoints(to_.skeleton, other);
      if (from.size() == 1 && to.size() == 1) wanted[from[0]] = to[0];
    }
    for (const auto& [first, target] : wanted) {
      if (from_.matches[first] != kNoMatch) continue;
      std::vector<int> chain;
      int joint = first;
      for (; wanted.contains(joint) && chain.size() < wanted.size(); joint = to_.matches[wanted.at(joint)])
        chain.push_back(joint);
      if (joint != kNoMatch || chain.size() < 2) continue;
      for (const int link : chain) Pair(link, wanted.at(link));
    }
  }

  absl::Status MatchBySaved(const std::string& own, const std::string& other, std::vector<std::string>& warnings) {
    const std::vector<int> from = FindJoints(from_.skeleton, own);
    // One map serves files that differ.
    if (from.empty()) return absl::OkStatus();
    const std::vector<int> to = FindJoints(to_.skeleton, other);
    const std::string entry = absl::StrCat("the rename of ", Quoted(own), " to ", Quoted(other));
    if (to.empty()) return absl::FailedPreconditionError(entry + " names no joint of the skeleton. Correct it.");
    if (from.size() > 1 || to.size() > 1) {
      return absl::FailedPreconditionError(absl::StrCat(
          entry, " is ambiguous: it could mean ",
          from.size() > 1 ? NamesOf(from_.skeleton, from) : NamesOf(to_.skeleton, to), ". Give the whole name."));
    }
    if (from_.matches[from[0]] == kNoMatch && to_.matches[to[0]] == kNoMatch) {
      Pair(from[0], to[0]);
    } else if (from_.matches[from[0]] != to[0]) {
      warnings.push_back(entry + " is not used, as one of the two has a match already.");
    }
    return absl::OkStatus();
  }

  absl::StatusOr<JointRenames> Finish() {
    for (Namesakes& doubt : doubts_) {
      std::erase_if(doubt.from, [&](int joint) { return from_.matches[joint] != kNoMatch; });
      std::erase_if(doubt.to, [&](int joint) { return to_.matches[joint] != kNoMatch; });
      if (doubt.from.empty() || doubt.to.empty()) continue;
      return absl::FailedPreconditionError(
          absl::StrCat("the match is ambiguous: without namespaces, nothing tells which of ",
                       NamesOf(from_.skeleton, doubt.from), " is the skeleton's ", NamesOf(to_.skeleton, doubt.to),
                       ". Pick one character with --root, or pair the joints with --rename FROM=TO."));
    }
    JointRenames renames;
    for (size_t joint = 0; joint < from_.matches.size(); ++joint) {
      if (from_.matches[joint] == kNoMatch) continue;
      const std::string& own = from_.skeleton.joints[joint].name;
      const std::string& other = to_.skeleton.joints[from_.matches[joint]].name;
      if (own != other) renames[own] = other;
    }
    return renames;
  }

 private:
  void Pair(int from, int to) {
    from_.matches[from] = to;
    to_.matches[to] = from;
  }

  void Consider(Namesakes namesakes) {
    if (namesakes.from.empty() || namesakes.to.empty()) return;
    if (namesakes.from.size() == 1 && namesakes.to.size() == 1) return Pair(namesakes.from[0], namesakes.to[0]);
    for (const int joint : namesakes.from) from_.in_doubt[joint] = true;
    for (const int joint : namesakes.to) to_.in_doubt[joint] = true;
    doubts_.push_back(std::move(namesakes));
  }

  Side from_;
  Side to_;
  std::vector<Namesakes> doubts_;
};

size_t MostNamespaces(const Skeleton& skeleton) {
  size_t most = 0;
  for (const Joint& joint : skeleton.joints) most = std::max(most, NamespaceLevels(joint.name).size() - 1);
  return most;
}

}  // namespace

std::vector<absl::string_view> NamespaceLevels(absl::string_view name) {
  std::vector<absl::string_view> levels = {name};
  while (levels.size() < kMaxLevels) {
    const absl::string_view rest = WithoutFirstNamespace(levels.back());
    if (rest.empty() || rest.size() == levels.back().size()) break;
    levels.push_back(rest);
  }
  return levels;
}

std::vector<int> FindJoints(const Skeleton& skeleton, absl::string_view name) {
  std::map<ptrdiff_t, std::vector<int>> by_level;
  for (size_t joint = 0; joint < skeleton.joints.size(); ++joint) {
    const std::vector<absl::string_view> levels = NamespaceLevels(skeleton.joints[joint].name);
    const auto found = std::find(levels.begin(), levels.end(), name);
    if (found != levels.end()) by_level[found - levels.begin()].push_back(static_cast<int>(joint));
  }
  return by_level.empty() ? std::vector<int>() : by_level.begin()->second;
}

absl::StatusOr<JointRenames> ParseRenames(const std::vector<std::string>& entries) {
  JointRenames renames;
  for (const std::string& entry : entries) {
    const size_t sign = entry.find('=');
    if (sign == 0 || sign == std::string::npos || sign + 1 == entry.size())
      return Invalid(Quoted(entry), " is not two joints' names with = between them, as in pelvis=Hips.");
    const auto [place, added] = renames.emplace(entry.substr(0, sign), entry.substr(sign + 1));
    if (!added && place->second != entry.substr(sign + 1))
      return Invalid("the joint ", Quoted(place->first), " is listed twice. Remove one.");
  }
  return renames;
}

absl::StatusOr<JointRenames> MatchJoints(const Skeleton& from, const Skeleton& to, const JointRenames& saved,
                                         std::vector<std::string>& warnings) {
  Matcher matcher(from, to);
  const size_t most = MostNamespaces(from) + MostNamespaces(to);
  for (size_t dropped = 0; dropped <= most; ++dropped) matcher.MatchByName(dropped);
  matcher.MatchChains(saved);
  for (const auto& [own, other] : saved) KEYREEL_RETURN_IF_ERROR(matcher.MatchBySaved(own, other, warnings));
  return matcher.Finish();
}

}  // namespace keyreel
