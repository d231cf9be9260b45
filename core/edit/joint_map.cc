#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/edit/body_shape.h"
#include "core/edit/editable.h"
#include "core/edit/joint_links.h"
#include "core/edit/name_words.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/retarget.h"

namespace keyreel {
namespace humanoid {
namespace {

// Finds a joint by its whole name, or else without case and namespace if only one is then called so.
class JointNames {
 public:
  explicit JointNames(const Skeleton& skeleton) : skeleton_(skeleton), exact_(IndexJoints(skeleton)) {
    for (int joint = 0; joint < static_cast<int>(skeleton.joints.size()); ++joint) {
      const auto [entry, added] = loose_.emplace(Loose(skeleton.joints[joint].name), joint);
      if (!added) entry->second = kNone;
    }
  }

  int Find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = loose_.find(Loose(name));
    return found == loose_.end() ? kNone : found->second;
  }

  absl::StatusOr<int> Require(absl::string_view which, const std::string& name) const {
    if (name.empty()) return kNone;
    if (const int joint = Find(name); joint != kNone) return joint;
    return About(absl::StrCat("in the ", which), JointToEdit(skeleton_, name));
  }

 private:
  static std::string Loose(absl::string_view name) {
    return absl::AsciiStrToLower(absl::StripAsciiWhitespace(WithoutNamespace(name)));
  }

  const Skeleton& skeleton_;
  JointIndex exact_;
  absl::flat_hash_map<std::string, int> loose_;
};

std::vector<int> PartsOfJoints(const Skeleton& skeleton, const Body& body) {
  std::vector<int> parts(skeleton.joints.size(), kNone);
  for (int part = 0; part < kParts; ++part) {
    if (body.joints[part] != kNone) parts[body.joints[part]] = part;
  }
  for (const int joint : body.spine) parts[joint] = kSpine;
  for (const int joint : body.neck) parts[joint] = kNeck;
  return parts;
}

// Each joint of the shorter chain goes with the one that is as far along the longer.
void LinkChains(int part, const std::vector<int>& source, const std::vector<int>& target, std::vector<Link>& links) {
  const size_t longer = std::max({source.size(), target.size(), size_t{1}});
  const size_t first = links.size();
  links.resize(first + longer, {part});
  for (const auto& [chain, member] : {std::pair(&source, &Link::source), std::pair(&target, &Link::target)}) {
    const size_t spans = chain->size() + 1;
    for (size_t at = 1; at < spans; ++at) {
      links[first + (at * (longer + 1) + spans / 2) / spans - 1].*member = (*chain)[at - 1];
    }
  }
}

// The joints that have a part, and those that the trunk hangs from, which differ from tool to tool.
std::vector<bool> Spoken(const Skeleton& skeleton, const Body& body) {
  std::vector<bool> spoken;
  for (const int part : PartsOfJoints(skeleton, body)) spoken.push_back(part != kNone);
  for (const int part : {kHips, kHead}) {
    for (int joint = body.joints[part]; joint != kNone; joint = skeleton.joints[joint].parent) spoken[joint] = true;
  }
  return spoken;
}

bool Repeats(int part) { return part == kSpine || part == kNeck; }

void GuessMissingParts(const Skeleton& source, const Skeleton& target, std::vector<Link>& links) {
  const std::vector<int> source_parts = PartsOfJoints(source, GuessBody(source));
  const std::vector<int> target_parts = PartsOfJoints(target, GuessBody(target));
  std::vector<bool> given(kParts);
  for (const Link& link : links) {
    if (link.part != kNone && (link.source != kNone || link.target != kNone)) given[link.part] = true;
  }
  for (Link& link : links) {
    if (link.part != kNone || link.source == kNone || link.target == kNone) continue;
    const int part = target_parts[link.target] != kNone ? target_parts[link.target] : source_parts[link.source];
    if (part == kNone || (given[part] && !Repeats(part))) continue;
    link.part = part;
    given[part] = true;
  }
}

}  // namespace

absl::StatusOr<int> FindPart(absl::string_view name) {
  const auto plain = [](absl::string_view text) {
    return absl::AsciiStrToLower(absl::StrReplaceAll(text, {{"_", ""}, {"-", ""}, {" ", ""}}));
  };
  if (name.empty()) return kNone;
  const std::string wanted = plain(name);
  for (int part = 0; part < kParts; ++part) {
    if (plain(PartNames()[part]) == wanted) return part;
  }
  return NoSuchName("body part", name, PartNames());
}

absl::StatusOr<Links> ResolveJointMap(const JointMap& map, const Skeleton& source, const Skeleton& target) {
  const JointNames source_names(source);
  const JointNames target_names(target);
  std::vector<Link> all;
  for (const JointPair& pair : map) {
    Link& link = all.emplace_back();
    KEYREEL_ASSIGN_OR_RETURN(link.part, FindPart(pair.part));
    KEYREEL_ASSIGN_OR_RETURN(link.source, source_names.Require("source", pair.source));
    KEYREEL_ASSIGN_OR_RETURN(link.target, target_names.Require("target", pair.target));
  }
  GuessMissingParts(source, target, all);
  Links links;
  std::vector<bool> listed(target.joints.size());
  std::vector<bool> given(kParts);
  for (const Link& link : all) {
    if (link.source == kNone && link.target == kNone) continue;
    if (link.target != kNone) {
      if (listed[link.target]) {
        return Invalid("the target's joint ", Quoted(target.joints[link.target].name),
                       " is in two rows of the joint map. Remove one.");
      }
      listed[link.target] = true;
      if (link.source != kNone) links.pairs.push_back(link);
    }
    if (link.part == kNone) continue;
    if (given[link.part] && !Repeats(link.part)) {
      return Invalid(PartNames()[link.part], " is in two rows of the joint map. Remove one, or empty its part.");
    }
    given[link.part] = true;
    links.source.Add(link.part, link.source);
    links.target.Add(link.part, link.target);
  }
  if (links.pairs.empty()) return Invalid("the joint map pairs no joints. Give some row both a source and a target.");
  return links;
}

}  // namespace humanoid

JointMap GuessJointMap(const Skeleton& source, const Skeleton& target) {
  using namespace humanoid;
  const auto guess = [](const Skeleton& skeleton) {
    const Body named = GuessBody(skeleton);
    return GuessBodyByShape(skeleton, named).value_or(named);
  };
  const Body from = guess(source);
  const Body to = guess(target);
  std::vector<Link> links;
  for (int part = 0; part < kParts; ++part) {
    if (Repeats(part)) {
      LinkChains(part, part == kSpine ? from.spine : from.neck, part == kSpine ? to.spine : to.neck, links);
    } else if (LimbOf(part) < kFirstFinger || from.joints[part] != kNone || to.joints[part] != kNone) {
      links.push_back({part, from.joints[part], to.joints[part]});
    }
  }
  const JointNames source_names(source);
  const std::vector<bool> source_spoken = Spoken(source, from);
  const std::vector<bool> target_spoken = Spoken(target, to);
  for (int joint = 0; joint < static_cast<int>(target.joints.size()); ++joint) {
    const int other = source_names.Find(target.joints[joint].name);
    if (other != kNone && !source_spoken[other] && !target_spoken[joint]) links.push_back({kNone, other, joint});
  }
  JointMap map;
  for (const Link& link : links) {
    map.push_back({link.part == kNone ? "" : PartNames()[link.part],
                   link.source == kNone ? "" : source.joints[link.source].name,
                   link.target == kNone ? "" : target.joints[link.target].name});
  }
  return map;
}

}  // namespace keyreel
