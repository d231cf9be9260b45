#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/edit/build.h"
#include "core/edit/name_words.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/mirror.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr int kUnpaired = -1;
// Of the skeleton's size: how far a joint may be from the mirror image of its partner.
constexpr double kPlaceTolerance = 0.02;
// Comparing places takes the square of the number of siblings.
constexpr size_t kMostSiblingsToCompare = 256;

// Also for names that run their words together, such as "leftarm" and "lfemur".
int FindByName(const std::string& name, const JointIndex& index) {
  std::vector<std::string> tries = {OtherSide(name).value_or(name), absl::StrReplaceAll(name, {{"left", "right"},
                                                                                               {"right", "left"},
                                                                                               {"Left", "Right"},
                                                                                               {"Right", "Left"},
                                                                                               {"LEFT", "RIGHT"},
                                                                                               {"RIGHT", "LEFT"},
                                                                                               {"左", "右"},
                                                                                               {"右", "左"}})};
  const size_t start = name.find_last_of(":|") + 1;
  constexpr absl::string_view kLetters = "lrLR";
  if (const size_t letter = kLetters.find(name[start]); letter != absl::string_view::npos) {
    tries.push_back(name);
    tries.back()[start] = kLetters[letter ^ 1U];
  }
  for (const std::string& other : tries) {
    if (const auto found = index.find(other); other != name && found != index.end()) return found->second;
  }
  return kUnpaired;
}

std::vector<int> PairByName(const Skeleton& skeleton) {
  const JointIndex index = IndexJoints(skeleton);
  std::vector<int> partners(skeleton.joints.size(), kUnpaired);
  for (int joint = 0; joint < static_cast<int>(partners.size()); ++joint) {
    const int other = FindByName(skeleton.joints[joint].name, index);
    if (other == kUnpaired || partners[joint] != kUnpaired || partners[other] != kUnpaired) continue;
    partners[joint] = other;
    partners[other] = joint;
  }
  return partners;
}

// Where joints rest, from the first of them.
class Places {
 public:
  explicit Places(const Skeleton& skeleton) : skeleton_(skeleton), children_(skeleton.joints.size() + 1) {
    const std::vector<WorldTransform> rest = WorldRest(skeleton);
    for (size_t joint = 0; joint < rest.size(); ++joint) {
      own_.push_back(rest[joint].position - rest[0].position);
      tolerance_ = std::max(tolerance_, kPlaceTolerance * glm::length(own_.back()));
      children_[skeleton.joints[joint].parent + 1].push_back(static_cast<int>(joint));
    }
    branch_ = own_;
    std::vector<double> counts(own_.size(), 1);
    for (size_t joint = own_.size(); joint-- > 0;) {
      if (const int parent = skeleton.joints[joint].parent; parent != Joint::kNoParent) {
        branch_[parent] += branch_[joint];
        counts[parent] += counts[joint];
      }
      branch_[joint] /= counts[joint];
    }
  }

  // The axis that the pairs lie along, or else the one that pairs the most joints.
  int Axis(const std::vector<int>& partners) const {
    glm::dvec3 score(0);
    for (size_t joint = 0; joint < partners.size(); ++joint) {
      if (partners[joint] != kUnpaired) score += glm::abs(own_[joint] - own_[partners[joint]]);
    }
    const bool named = score != glm::dvec3(0);
    for (int axis = 0; axis < 3 && !named; ++axis) {
      const std::vector<int> paired = PairTheRest(partners, axis);
      for (int joint = 0; joint < static_cast<int>(paired.size()); ++joint) score[axis] += paired[joint] > joint;
    }
    return score.x >= std::max(score.y, score.z) ? 0 : score.z >= score.y ? 2 : 1;
  }

  // A joint that finds no partner is in the middle, unless it hangs from one side, as a sword does.
  std::vector<int> PairTheRest(std::vector<int> partners, int axis) const {
    for (int joint = 0; joint < static_cast<int>(partners.size()); ++joint) {
      const int parent = skeleton_.joints[joint].parent;
      const bool at_top = parent == Joint::kNoParent;
      if (partners[joint] != kUnpaired || (!at_top && partners[parent] == kUnpaired)) continue;
      const int other_parent = at_top ? parent : partners[parent];
      int best = other_parent == parent ? joint : kUnpaired;
      double least = best == joint ? Gap(joint, joint, axis) : HUGE_VAL;
      const std::vector<int>& others = children_[other_parent + 1];
      for (size_t at = 0; at < std::min(others.size(), kMostSiblingsToCompare); ++at) {
        const int other = others[at];
        if (partners[other] != kUnpaired || !(Gap(own_, joint, other, axis) < tolerance_)) continue;
        const double gap = Gap(joint, other, axis) + tolerance_ / 1000;
        if (!(gap < least) || (other_parent == parent && !(gap < Gap(other, other, axis)))) continue;
        least = gap;
        best = other;
      }
      if (best == kUnpaired) continue;
      partners[joint] = best;
      partners[best] = joint;
    }
    return partners;
  }

 private:
  static double Gap(const std::vector<glm::dvec3>& places, int joint, int other, int axis) {
    glm::dvec3 flip(1);
    flip[axis] = -1;
    return glm::distance(places[joint] * flip, places[other]);
  }

  // It only ranks partners: whatever one hand holds moves the middle of that whole arm's branch.
  double Gap(int joint, int other, int axis) const {
    return Gap(own_, joint, other, axis) + Gap(branch_, joint, other, axis);
  }

  const Skeleton& skeleton_;
  // Those at the top come first.
  std::vector<std::vector<int>> children_;
  std::vector<glm::dvec3> own_;
  // The middle of a joint and all below it, which tells apart two collar bones that start at one point.
  std::vector<glm::dvec3> branch_;
  double tolerance_ = 0;
};

// The R of a colour and the L of a mouth shape are no sides.
bool OnlyLooksSided(const std::string& name, const std::set<std::string>& names) {
  if (absl::StrContains(absl::AsciiStrToLower(name), "viseme")) return true;
  const absl::string_view last = SplitWords(name).back();
  if (!absl::EqualsIgnoreCase(last, "r") && !absl::EqualsIgnoreCase(last, "l")) return false;
  std::string green = name;
  green[last.data() - name.data()] = absl::ascii_isupper(last[0]) ? 'G' : 'g';
  return names.contains(green);
}

void AddPair(const std::string& name, const std::string& other,
             google::protobuf::RepeatedPtrField<v1::NamedText>& pairs) {
  v1::NamedText& pair = *pairs.Add();
  pair.set_name(name);
  pair.set_value(other);
}

void PairNames(const std::set<std::string>& names, google::protobuf::RepeatedPtrField<v1::NamedText>& pairs) {
  std::set<std::string> paired;
  for (const std::string& name : names) {
    const std::optional<std::string> other = OtherSide(name);
    if (!other || other->size() > kMaxNameBytes || OtherSide(*other) != name || OnlyLooksSided(name, names)) continue;
    const auto [first, second] = std::minmax(name, *other);
    if (paired.insert(first).second) AddPair(first, second, pairs);
  }
}

}  // namespace

v1::MirrorTable GuessMirrorTable(const Skeleton& skeleton, const Clip* clip) {
  const Places places(skeleton);
  const std::vector<int> named = PairByName(skeleton);
  const int axis = places.Axis(named);
  const std::vector<int> partners = places.PairTheRest(named, axis);
  v1::MirrorTable table;
  table.set_name("default");
  table.set_axis(std::array{v1::AXIS_X, v1::AXIS_Y, v1::AXIS_Z}[axis]);
  for (int joint = 0; joint < static_cast<int>(partners.size()); ++joint) {
    if (partners[joint] < joint) continue;
    AddPair(skeleton.joints[joint].name, skeleton.joints[partners[joint]].name, *table.mutable_joints());
  }
  if (clip == nullptr) return table;
  std::set<std::string> curves;
  std::set<std::string> events;
  for (const auto& [name, curve] : clip->curves) {
    // One letter is a foot as an event, but a mouth shape or a colour as a curve.
    if (name.size() > 1) curves.insert(name);
  }
  for (const Event& event : clip->events) events.insert(event.name);
  PairNames(curves, *table.mutable_curves());
  PairNames(events, *table.mutable_events());
  return table;
}

absl::StatusOr<v1::MirrorTable> ChooseMirrorTable(const Skeleton& skeleton, const Clip& clip, absl::string_view name) {
  std::set<std::string> names;
  for (const v1::MirrorTable& table : skeleton.settings.mirror_tables()) {
    if (name.empty() || table.name() == name) return table;
    names.insert(table.name());
  }
  if (name.empty()) return GuessMirrorTable(skeleton, &clip);
  return absl::NotFoundError(
      absl::StrCat("the skeleton has no mirror table named ", Quoted(name), ". ",
                   names.empty() ? "Name none, and one is guessed." : "It has " + ListNames(names) + "."));
}

}  // namespace keyreel
