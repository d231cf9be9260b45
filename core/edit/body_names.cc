#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/edit/body.h"
#include "core/edit/name_words.h"

namespace keyreel::humanoid {
namespace {

using Words = std::vector<absl::string_view>;

// For each Limb, the likeliest first. A name that two share goes to the one that is looked for first.
const std::array<Words, kFirstFinger>& LimbNames() {
  static const auto* const names = new std::array<Words, kFirstFinger>{{
      {"clavicle", "collar", "collarbone", "shoulder"},
      {"upperarm", "uparm", "armupper", "humerus", "arm", "shldr", "shldrbend", "shoulder"},
      {"lowerarm", "forearm", "lowarm", "armlower", "forearmbend", "radius", "elbow", "arm"},
      {"hand", "wrist", "arm"},
      {"upperleg", "upleg", "legupper", "thigh", "thighbend", "femur", "hip", "leg"},
      {"lowerleg", "lowleg", "leglower", "calf", "shin", "tibia", "knee", "leg"},
      {"ankle", "foot", "leg"},
      {"toebase", "toes", "toe", "ball"},
  }};
  return *names;
}

bool IsAny(absl::string_view word, const Words& words) { return absl::c_linear_search(words, word); }

// The longest name of a limb that `letters` ends with, so that a forearm is no arm.
absl::string_view LimbEnding(absl::string_view letters) {
  absl::string_view longest;
  for (const Words& names : LimbNames()) {
    for (const absl::string_view name : names) {
      if (name.size() > longest.size() && absl::EndsWith(letters, name)) longest = name;
    }
  }
  return longest;
}

struct Name {
  // In lower case, without its namespace, side, numbers and punctuation.
  std::string letters;
  // How many letters it had with any "joint" at the end. Of two names for one part, the shorter wins.
  size_t length = 0;
  std::string last_number;
  int side = kNone;
  absl::string_view limb;
  // Rigify marks the bones that the skin follows.
  bool deforms = false;
  // A handle for animators, or the end of a chain.
  bool helper = false;
};

Name ReadName(absl::string_view whole) {
  Name name;
  for (const absl::string_view piece : SplitWords(WithoutNamespace(whole))) {
    const std::string word = absl::AsciiStrToLower(piece);
    name.deforms |= word == "def";
    name.helper |= IsAny(word, {"ik", "ctrl", "pole", "target", "end", "nub", "tip"});
    if (absl::ascii_isdigit(word[0])) {
      name.last_number = word;
    } else if (IsAny(word, {"l", "lf", "r", "rt"})) {
      name.side = word[0] == 'l' ? kLeft : kRight;
    } else if (!IsAny(word, {"def", "jnt", "bn", "bone", "bind"})) {
      name.letters += word;
    }
  }
  for (const Side side : kSides) {
    const std::string word = side == kLeft ? "left" : "right";
    if (const size_t at = name.letters.find(word); at != std::string::npos) {
      name.letters.erase(at, word.size());
      name.side = side;
    }
  }
  name.length = name.letters.size();
  name.letters = std::string(absl::StripSuffix(name.letters, "joint"));
  name.limb = LimbEnding(name.letters);
  // Such as "lfemur".
  if (name.side == kNone && name.letters.size() == name.limb.size() + 1) {
    name.side = name.letters[0] == 'l' ? kLeft : name.letters[0] == 'r' ? kRight : kNone;
  }
  return name;
}

int FingerOf(const Name& name) {
  constexpr std::array<std::pair<absl::string_view, Finger>, 6> kWords = {{{"thumb", kThumb},
                                                                           {"index", kIndex},
                                                                           {"pinky", kLittle},
                                                                           {"little", kLittle},
                                                                           {"mid", kMiddle},
                                                                           {"ring", kRing}}};
  for (const auto& [word, finger] : kWords) {
    if (!absl::StrContains(name.letters, word)) continue;
    const bool in_palm = absl::StrContains(name.letters, "carpal") || absl::StrContains(name.letters, "inhand");
    return in_palm && finger != kThumb ? kNone : finger;
  }
  // Biped's Finger12 is the third joint of the second finger.
  if (!absl::EndsWith(name.letters, "finger") || name.last_number.empty() || name.last_number[0] > '4') return kNone;
  return name.last_number[0] - '0';
}

class Guesser {
 public:
  explicit Guesser(const Skeleton& skeleton) : skeleton_(skeleton), taken_(skeleton.joints.size()) {
    for (const Joint& joint : skeleton.joints) names_.push_back(ReadName(joint.name));
    const bool marked = absl::c_any_of(names_, [](const Name& it) { return it.deforms && !it.limb.empty(); });
    for (size_t joint = 0; joint < names_.size(); ++joint) {
      taken_[joint] = names_[joint].helper || (marked && !names_[joint].deforms);
    }
  }

  Body Guess() {
    for (const Side side : kSides) {
      FindLimb(side, kUpperLeg);
      FindLimb(side, kUpperArm);
      const int arm = body_.At(side, kUpperArm);
      const int shoulder = Best(side, kShoulder, Above(arm));
      // Rigify hangs the arm beside its shoulder.
      const int beside = Best(side, kShoulder, Branch(skeleton_, arm == kNone ? kNone : Parent(arm)));
      Take(Sided(side, kShoulder), shoulder != kNone ? shoulder : IsBelow(skeleton_, beside, arm) ? kNone : beside);
      const int foot = body_.At(side, kFoot);
      Take(Sided(side, kToes), Best(side, kToes, Branch(skeleton_, foot)));
      FindFingers(side);
    }
    FindTrunk();
    return body_;
  }

 private:
  int Count() const { return static_cast<int>(names_.size()); }
  int Parent(int joint) const { return skeleton_.joints[joint].parent; }

  // The joint, and all that it hangs from.
  std::vector<bool> Above(int joint) const {
    std::vector<bool> above(names_.size());
    for (; joint != kNone; joint = Parent(joint)) above[joint] = true;
    return above;
  }

  void Take(int part, int joint) {
    body_.Add(part, joint);
    if (joint != kNone) taken_[joint] = true;
  }

  int Best(Side side, Limb limb, const std::vector<bool>& among) const {
    const Words& wanted = LimbNames()[limb];
    std::tuple<size_t, size_t, int> best = {wanted.size(), 0, kNone};
    for (int joint = 0; joint < Count(); ++joint) {
      const Name& name = names_[joint];
      if (taken_[joint] || !among[joint] || name.side != side || !IsAny(name.limb, wanted)) continue;
      best = std::min(best, {absl::c_find(wanted, name.limb) - wanted.begin(), name.length, joint});
    }
    return std::get<2>(best);
  }

  // Its three joints. A hand or foot may hang from something else, where a rig has solved the limb towards it.
  void FindLimb(Side side, Limb upper) {
    const std::vector<bool> anywhere(names_.size(), true);
    Take(Sided(side, upper), Best(side, upper, anywhere));
    for (const int limb : {upper + 1, upper + 2}) {
      const int above = body_.At(side, limb - 1);
      if (above == kNone) return;
      int joint = Best(side, static_cast<Limb>(limb), Branch(skeleton_, above));
      if (joint == kNone) {
        joint = Best(side, static_cast<Limb>(limb), anywhere);
        if (joint != kNone && IsAny(names_[joint].limb, {"arm", "leg"})) return;
      }
      Take(Sided(side, limb), joint);
    }
  }

  void FindFingers(Side side) {
    const int hand = body_.At(side, kHand);
    const std::vector<bool> within = Branch(skeleton_, hand != kNone ? hand : body_.At(side, kLowerArm));
    std::array<int, kFingers> found{};
    for (int joint = 0; joint < Count(); ++joint) {
      const int finger = within[joint] && !taken_[joint] ? FingerOf(names_[joint]) : kNone;
      if (finger == kNone || found[finger] == kKnuckles) continue;
      if (found[finger] > 0 && !IsBelow(skeleton_, joint, body_.At(side, Knuckle(finger, found[finger] - 1)))) continue;
      Take(Sided(side, Knuckle(finger, found[finger]++)), joint);
    }
  }

  bool IsCalled(int joint, const Words& endings) const {
    const Name& name = names_[joint];
    return name.side == kNone && absl::c_any_of(endings, [&](auto it) { return absl::EndsWith(name.letters, it); });
  }

  // Rigify's spine goes on through the neck, 004 and 005, to the head.
  bool IsVertebra(int joint, const Words& numbers) const {
    return !taken_[joint] && names_[joint].letters == "spine" && IsAny(names_[joint].last_number, numbers);
  }

  int FindHead() const {
    int best = kNone;
    for (int joint = 0; joint < Count(); ++joint) {
      if (taken_[joint] || !(IsCalled(joint, {"head"}) || IsVertebra(joint, {"006"}))) continue;
      const auto rank = [&](int it) { return std::pair(!IsCalled(it, {"head"}), names_[it].length); };
      if (best == kNone || rank(joint) < rank(best)) best = joint;
    }
    return best;
  }

  // The joint that everything hangs from, or one above it that has the name: Biped hangs the thighs from the spine.
  int FindHips(int top) const {
    const auto named = [&](int joint) { return !taken_[joint] && IsCalled(joint, {"hips", "hip", "pelvis"}); };
    const std::vector<bool> left = Above(body_.At(kLeft, kUpperLeg));
    const std::vector<bool> right = Above(body_.At(kRight, kUpperLeg));
    int fork = top;
    while (fork != kNone && !(left[fork] && right[fork])) fork = Parent(fork);
    for (int joint = fork; joint != kNone; joint = Parent(joint)) {
      if (named(joint)) return joint;
    }
    if (fork != kNone && !taken_[fork] && !IsCalled(fork, {"root"})) return fork;
    for (int joint = 0; joint < Count(); ++joint) {
      if (named(joint) || (IsVertebra(joint, {""}) && IsBelow(skeleton_, top, joint))) return joint;
    }
    return fork != kNone && !taken_[fork] ? fork : kNone;
  }

  void FindTrunk() {
    const int head = FindHead();
    const bool rigify = head != kNone && !IsCalled(head, {"head"});
    const int arm = body_.At(kLeft, body_.At(kLeft, kShoulder) != kNone ? kShoulder : kUpperArm);
    const int top = head != kNone ? head : arm;
    const int hips = FindHips(top);
    Take(kHips, hips);
    if (head != hips) Take(kHead, head);
    if (hips == kNone) return;
    for (int joint = Parent(hips); joint != kNone && body_.joints[kRoot] == kNone; joint = Parent(joint)) {
      if (IsCalled(joint, {"root", "reference"}) && !names_[joint].helper) Take(kRoot, joint);
    }
    if (!IsBelow(skeleton_, top, hips)) return;
    std::vector<int> chain;
    for (int joint = Parent(top); joint != hips; joint = Parent(joint)) {
      if (!taken_[joint]) chain.push_back(joint);
    }
    absl::c_reverse(chain);
    const auto neck = absl::c_find_if(chain, [&](int joint) {
      return absl::StrContains(names_[joint].letters, "neck") || (rigify && IsVertebra(joint, {"004", "005"}));
    });
    for (auto at = chain.begin(); at != chain.end(); ++at)
      Take(at >= neck ? kNeck : at + 1 == neck ? kChest : kSpine, *at);
  }

  const Skeleton& skeleton_;
  std::vector<Name> names_;
  // It has a part, or can have none.
  std::vector<bool> taken_;
  Body body_;
};

}  // namespace

Body GuessBody(const Skeleton& skeleton) { return Guesser(skeleton).Guess(); }

}  // namespace keyreel::humanoid
