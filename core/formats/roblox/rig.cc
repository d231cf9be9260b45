#include "core/formats/roblox/rig.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/model/text.h"

namespace keyreel::roblox {
namespace {

// A row of a built-in rig, in studs. Its C0 and C1 have the same rotation.
struct Limb {
  std::string parent;
  std::string name;
  glm::vec3 c0;
  glm::vec3 c1;
  glm::vec3 size;
  std::array<float, 9> rows = CFrame().rows;
};

Rig BuiltIn(const std::string& name, const std::vector<Limb>& limbs) {
  Rig rig{.name = name, .skeleton = {.joints = {{.name = std::string(kRootPart)}}}};
  std::vector<Frame> parts(1);
  for (const Limb& limb : limbs) {
    const int parent = IndexJoints(rig.skeleton).at(limb.parent);
    rig.skeleton.joints.push_back(
        {limb.name, parent, (parts[parent] * ToFrame(CFrame{limb.c0, limb.rows})).ToTransform()});
    const Frame part = ToFrame(CFrame{limb.c1, limb.rows}).Inverse();
    rig.boxes.push_back({static_cast<int>(parts.size()), part, glm::dvec3(limb.size) * kStud});
    parts.push_back(part);
  }
  return rig;
}

std::vector<Limb> R6Limbs() {
  constexpr std::array<float, 9> kMiddle = {-1, 0, 0, 0, 0, 1, 0, 1, 0};
  constexpr std::array<float, 9> kRight = {0, 0, 1, 0, 1, 0, -1, 0, 0};
  constexpr std::array<float, 9> kLeft = {0, 0, -1, 0, 1, 0, 1, 0, 0};
  return {{std::string(kRootPart), "Torso", {0, 0, 0}, {0, 0, 0}, {2, 2, 1}, kMiddle},
          {"Torso", "Head", {0, 1, 0}, {0, -0.5, 0}, {2, 1, 1}, kMiddle},
          {"Torso", "Right Arm", {1, 0.5, 0}, {-0.5, 0.5, 0}, {1, 2, 1}, kRight},
          {"Torso", "Left Arm", {-1, 0.5, 0}, {0.5, 0.5, 0}, {1, 2, 1}, kLeft},
          {"Torso", "Right Leg", {1, -1, 0}, {0.5, 1, 0}, {1, 2, 1}, kRight},
          {"Torso", "Left Leg", {-1, -1, 0}, {-0.5, 1, 0}, {1, 2, 1}, kLeft}};
}

std::vector<Limb> R15Limbs() {
  std::vector<Limb> limbs = {{std::string(kRootPart), "LowerTorso", {0, -1, 0}, {0, -0.2, 0}, {2, 0.4, 1}},
                             {"LowerTorso", "UpperTorso", {0, 0.2, 0}, {0, -0.8, 0}, {2, 1.6, 1}},
                             {"UpperTorso", "Head", {0, 0.8, 0}, {0, -0.586, 0}, {1.196, 1.203, 1.2}}};
  for (const std::string side : {"Right", "Left"}) {
    const double x = side == "Right" ? 1 : -1;
    limbs.insert(limbs.end(), {{"UpperTorso", side + "UpperArm", {x, 0.563, 0}, {-x / 2, 0.394, 0}, {1, 1.169, 1}},
                               {side + "UpperArm", side + "LowerArm", {0, -0.334, 0}, {0, 0.259, 0}, {1, 1.052, 1}},
                               {side + "LowerArm", side + "Hand", {0, -0.501, 0}, {0, 0.125, 0}, {1, 0.3, 1}},
                               {"LowerTorso", side + "UpperLeg", {x / 2, -0.2, 0}, {0, 0.421, 0}, {1, 1.217, 1}},
                               {side + "UpperLeg", side + "LowerLeg", {0, -0.401, 0}, {0, 0.379, 0}, {1, 1.193, 1}},
                               {side + "LowerLeg", side + "Foot", {0, -0.547, 0}, {0, 0.102, 0}, {1, 0.3, 1}}});
  }
  return limbs;
}

Frame FrameOf(const Instance& instance, absl::string_view property) { return ToFrame(instance.Get<CFrame>(property)); }

bool IsMotor(absl::string_view kind) { return kind == "Motor6D" || kind == "Motor"; }

bool IsWeld(absl::string_view kind) {
  return kind == "Weld" || kind == "ManualWeld" || kind == "Snap" || kind == "Glue" || kind == "ManualGlue";
}

class RigFinder {
 public:
  explicit RigFinder(const std::set<std::string>& likely_roots) : likely_roots_(likely_roots) {}

  std::vector<Rig> Find(const std::vector<Instance>& instances) {
    Collect(instances, nullptr, nullptr);
    for (const Instance* joint : joints_) Connect(*joint);
    MarkCarried();
    std::vector<Rig> rigs;
    for (size_t first = 0; first < bodies_.size(); ++first) {
      if (bodies_[first].grouped) continue;
      const std::vector<size_t> group = Group(first);
      const auto moves = [&](size_t body) { return bodies_[body].driven; };
      if (std::none_of(group.begin(), group.end(), moves)) continue;
      const auto less_likely = [&](size_t a, size_t b) { return RootRank(a) < RootRank(b); };
      rigs.push_back(Build(*std::max_element(group.begin(), group.end(), less_likely)));
    }
    return rigs;
  }

 private:
  // Holds `other` at this * near * Transform * far^-1.
  struct Link {
    size_t other = 0;
    Frame near;
    Frame far;
    bool moves = false;
    bool reversed = false;
  };

  // A part or a bone.
  struct Body {
    const Instance* instance = nullptr;
    const Instance* model = nullptr;
    std::vector<Link> links;
    bool drives = false;
    bool driven = false;
    // It is driven, or welded to something that is.
    bool carried = false;
    bool grouped = false;
    bool placed = false;
  };

  struct Known {
    const Instance* instance = nullptr;
    const Instance* parent = nullptr;
    const Instance* model = nullptr;
  };

  // A body in the tree that grows from the root.
  struct Step {
    size_t body = 0;
    size_t parent = 0;
    Link link;
    // It moves, or is the way to something that does. Any other part is only a box on a joint above it.
    bool is_joint = false;
    int joint = 0;
    // The part, relative to that joint.
    Frame offset;
  };

  void Collect(const std::vector<Instance>& siblings, const Instance* parent, const Instance* model) {
    for (const Instance& instance : siblings) {
      const std::string& kind = instance.class_name;
      if (IsClip(kind)) continue;
      if (instance.id != Ref::kNone) known_.emplace(instance.id, Known{&instance, parent, model});
      if (IsMotor(kind) || IsWeld(kind) || absl::EndsWith(kind, "Constraint")) joints_.push_back(&instance);
      if (kind == "Bone" && parent != nullptr) {
        const size_t holder = BodyOf(*parent, model);
        Join(holder, BodyOf(instance, model), FrameOf(instance, "CFrame"), {}, true);
      }
      Collect(instance.children, &instance, kind == "Model" ? &instance : model);
    }
  }

  size_t BodyOf(const Instance& instance, const Instance* model) {
    const auto [entry, added] = body_index_.emplace(&instance, bodies_.size());
    if (added) bodies_.push_back({&instance, model});
    return entry->second;
  }

  void Join(size_t first, size_t second, const Frame& c0, const Frame& c1, bool moves) {
    if (first == second) return;
    bodies_[first].links.push_back({second, c0, c1, moves, false});
    bodies_[second].links.push_back({first, c1, c0, moves, true});
    bodies_[first].drives |= moves;
    bodies_[second].driven |= moves;
  }

  const Known* Target(const Instance& joint, const std::string& property) const {
    const auto found = known_.find(joint.Get<Ref>(property, joint.Get<Ref>(property + "Internal")).id);
    return found == known_.end() ? nullptr : &found->second;
  }

  void Connect(const Instance& joint) {
    const std::string& kind = joint.class_name;
    const bool attached = kind == "AnimationConstraint" || kind == "RigidConstraint";
    const Known* first = Target(joint, attached ? "Attachment0" : "Part0");
    const Known* second = Target(joint, attached ? "Attachment1" : "Part1");
    if (first == nullptr || second == nullptr || !joint.Get("Enabled", true)) return;
    if (attached && (first->parent == nullptr || second->parent == nullptr)) return;
    const size_t from = BodyOf(attached ? *first->parent : *first->instance, first->model);
    const size_t to = BodyOf(attached ? *second->parent : *second->instance, second->model);
    const Frame first_frame = FrameOf(*first->instance, "CFrame");
    const Frame second_frame = FrameOf(*second->instance, "CFrame");
    if (attached) {
      Join(from, to, first_frame, second_frame, kind == "AnimationConstraint");
    } else if (kind == "WeldConstraint") {
      Join(from, to, first_frame.Inverse() * second_frame, {}, false);
    } else {
      Join(from, to, FrameOf(joint, "C0"), FrameOf(joint, "C1"), IsMotor(kind));
    }
  }

  void MarkCarried() {
    std::vector<size_t> carried;
    for (size_t body = 0; body < bodies_.size(); ++body) {
      bodies_[body].carried = bodies_[body].driven;
      if (bodies_[body].carried) carried.push_back(body);
    }
    for (size_t next = 0; next < carried.size(); ++next) {
      for (const Link& link : bodies_[carried[next]].links) {
        if (!link.moves && !std::exchange(bodies_[link.other].carried, true)) carried.push_back(link.other);
      }
    }
  }

  std::vector<size_t> Group(size_t first) {
    std::vector<size_t> group = {first};
    bodies_[first].grouped = true;
    for (size_t next = 0; next < group.size(); ++next) {
      for (const Link& link : bodies_[group[next]].links) {
        if (!std::exchange(bodies_[link.other].grouped, true)) group.push_back(link.other);
      }
    }
    return group;
  }

  std::array<bool, 5> RootRank(size_t index) const {
    const Body& body = bodies_[index];
    const std::string& name = body.instance->name();
    const bool part = body.instance->class_name != "Bone";
    return {part && name == kRootPart, !body.carried, likely_roots_.contains(name), !body.driven, body.drives};
  }

  // Breadth first, so that of two parts with one name the higher keeps it. A motor wins over a weld beside it.
  std::vector<Step> Grow(size_t root) {
    std::vector<Step> steps = {{.body = root, .is_joint = true}};
    bodies_[root].placed = true;
    for (size_t next = 0; next < steps.size(); ++next) {
      for (const bool moving : {true, false}) {
        for (const Link& link : bodies_[steps[next].body].links) {
          if (link.moves != moving || std::exchange(bodies_[link.other].placed, true)) continue;
          steps.push_back({link.other, next, link, link.moves});
        }
      }
    }
    for (size_t at = steps.size(); at-- > 1;) steps[steps[at].parent].is_joint |= steps[at].is_joint;
    return steps;
  }

  Rig Build(size_t root) {
    const Instance* model = bodies_[root].model;
    Rig rig{.name = ToUtf8((model == nullptr ? bodies_[root].instance : model)->name()),
            .model = model == nullptr ? Ref::kNone : model->id};
    std::vector<Step> steps = Grow(root);
    absl::flat_hash_map<std::string, int> uses;
    for (Step& step : steps) {
      const Step& parent = steps[step.parent];
      const Instance& instance = *bodies_[step.body].instance;
      const Frame rest = parent.offset * step.link.near;
      if (step.is_joint) {
        std::string name = ToUtf8(instance.name());
        if (name.empty() || uses[name]++ > 0) {
          name = QualifiedName(bodies_[parent.body].instance->name(), name);
          if (const int earlier = uses[name]++; earlier > 0) absl::StrAppend(&name, "/", earlier + 1);
        }
        if (step.link.moves && step.link.reversed) rig.reversed.insert(name);
        const int above = step.body == root ? Joint::kNoParent : parent.joint;
        step.joint = static_cast<int>(rig.skeleton.joints.size());
        rig.skeleton.joints.push_back({std::move(name), above, rest.ToTransform()});
        step.offset = step.link.far.Inverse();
      } else {
        step.joint = parent.joint;
        step.offset = rest * step.link.far.Inverse();
      }
      AddBox(instance, step, rig);
    }
    return rig;
  }

  static void AddBox(const Instance& instance, const Step& step, Rig& rig) {
    constexpr float kBoneStuds = 0.2F;
    if (instance.name() == kRootPart || instance.Get<float>("Transparency") >= 1) return;
    const glm::vec3 size = instance.Get("size", instance.Get("Size", glm::vec3(kBoneStuds)));
    rig.boxes.push_back({step.joint, step.offset, glm::abs(glm::dvec3(size)) * kStud});
  }

  const std::set<std::string>& likely_roots_;
  absl::flat_hash_map<int32_t, Known> known_;
  std::vector<const Instance*> joints_;
  std::vector<Body> bodies_;
  absl::flat_hash_map<const Instance*, size_t> body_index_;
};

}  // namespace

const Rig& R6() {
  static const Rig* const rig = new Rig(BuiltIn("R6", R6Limbs()));
  return *rig;
}

const Rig& R15() {
  static const Rig* const rig = new Rig(BuiltIn("R15", R15Limbs()));
  return *rig;
}

std::vector<Rig> FindRigs(const std::vector<Instance>& instances, const std::set<std::string>& likely_roots) {
  return RigFinder(likely_roots).Find(instances);
}

std::string QualifiedName(absl::string_view parent, absl::string_view part) {
  constexpr size_t kMostBytes = 500;
  return absl::StrCat(ToUtf8(Shortened(parent, kMostBytes)), "/", ToUtf8(Shortened(part, kMostBytes)));
}

}  // namespace keyreel::roblox
