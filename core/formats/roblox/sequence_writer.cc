#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "core/formats/roblox/clips.h"
#include "core/formats/roblox/opaque.h"
#include "core/platform/status.h"
#include "keyreel/edit/keyframes.h"

namespace keyreel::roblox {
namespace {

constexpr absl::string_view kUnnamed = "Keyframe";
constexpr absl::string_view kForeignData = "another tool's opaque data on {} was left out.";
// What rounding in other tools leaves in a channel that nobody animated.
constexpr float kScaleNoise = 1e-4F;
constexpr float kCFrameNoise = 1e-5F;

Instance Named(absl::string_view class_name, absl::string_view name) {
  return {.class_name = std::string(class_name), .properties = {{"Name", std::string(name)}}};
}

void SetEasing(v1::Easing easing, Instance& instance) {
  // A stub keeps only an easing that the model has no name for, and plays as linear.
  if (easing == v1::EASING_LINEAR && (instance.Find("EasingStyle") || instance.Find("EasingDirection"))) return;
  const auto [style, direction] = FromEasing(easing);
  instance.Set("EasingStyle", style);
  instance.Set("EasingDirection", direction);
}

void FillNumber(const NumberPose& number, Instance& instance) {
  const absl::StatusOr<double> saved = instance.Number("Value", number.value);
  instance.Set("Value", saved.ok() && static_cast<float>(*saved) == number.value ? *saved : double{number.value});
  instance.Set("Weight", instance.Get("Weight", 1.0F));
  SetEasing(number.easing, instance);
}

// Builds the Keyframes at one time: the trees that the clip's records kept, if any, with their stubs filled from the
// model, and whatever else the model has in its usual place.
class MomentWriter {
 public:
  // Poses at the top go under one named `wrapper`, unless that is empty.
  MomentWriter(const JointFinder& joints, const std::string& wrapper, Findings& findings)
      : joints_(joints), skeleton_(joints.skeleton()), wrapper_(wrapper), findings_(findings) {}

  void AddModel(const Keyframe& keyframe) {
    AddPoses(keyframe.poses);
    for (const NumberPose& number : keyframe.numbers) numbers_.emplace(number.name, &number);
    for (const Marker& marker : keyframe.markers) {
      markers_.emplace(marker.name, marker_list_.size());
      marker_list_.push_back(&marker);
    }
    if (!keyframe.name.empty()) names_.insert(keyframe.name);
  }

  // After every AddModel.
  void AddTree(Instance tree) { Adopt(std::move(tree), kNowhere); }

  void Finish(float time, std::vector<Instance>& out) {
    // A parent is implied by its children, and a kept tree has all the others.
    const bool kept = !keyframes_.empty();
    if (!kept) keyframes_.push_back(Add(Named("Keyframe", kUnnamed), kNowhere));
    for (const auto& [joint, pose] : poses_) {
      if (!kept || pose->weight != 0) FillPose(joint, *pose, nodes_[PlaceOf(joint)].instance);
    }
    WriteNumbers();
    for (const Marker* marker : marker_list_) {
      if (marker == nullptr) continue;
      nodes_[Add(Named("KeyframeMarker", marker->name), keyframes_.front())].instance.Set("Value", marker->value);
    }
    for (const std::string& name : names_) {
      if (nodes_[keyframes_.back()].instance.name() != kUnnamed) {
        keyframes_.push_back(Add(Named("Keyframe", name), kNowhere));
      }
      nodes_[keyframes_.back()].instance.Set("Name", name);
    }
    for (const size_t keyframe : keyframes_) {
      out.push_back(Assemble(keyframe));
      out.back().Set("Time", time);
    }
  }

 private:
  static constexpr size_t kNowhere = ~size_t{0};

  struct Node {
    Instance instance;
    std::vector<size_t> children;
    // A stub whose key has since been edited away.
    bool stale = false;
  };

  void AddPoses(const std::vector<Pose>& poses) {
    for (const Pose& pose : poses) {
      poses_.emplace(joints_.Find("", pose.name), &pose);
      if (!pose.opaque.empty()) findings_.Add(kForeignData, pose.name);
      AddPoses(pose.children);
    }
  }

  size_t Add(Instance instance, size_t parent) {
    if (parent != kNowhere) nodes_[parent].children.push_back(nodes_.size());
    nodes_.push_back({std::move(instance)});
    return nodes_.size() - 1;
  }

  void Adopt(Instance tree, size_t parent) {
    std::vector<Instance> children = std::exchange(tree.children, {});
    const bool stub = tree.Find(kStubKey) != nullptr;
    const auto key = tree.Get<std::string>(kStubKey, tree.name());
    tree.Erase(kStubKey);
    if (tree.Find("Name") == nullptr) tree.Set("Name", key);
    const int joint = tree.class_name == "Pose" ? joints_.Find("", key) : JointFinder::kNone;
    if (stub && joint != JointFinder::kNone && nodes_[parent].instance.class_name == "Keyframe") parent = Top(parent);
    const size_t node = Add(std::move(tree), parent);
    if (parent == kNowhere) keyframes_.push_back(node);
    Instance& instance = nodes_[node].instance;
    if (joint != JointFinder::kNone) places_.emplace(joint, node);
    if (instance.class_name == "Folder" && key == "FaceControls") face_ = node;
    if (stub) nodes_[node].stale = !FillStub(key, joint, instance);
    for (Instance& child : children) Adopt(std::move(child), node);
  }

  // Takes from the model what the stub stands for, if that is still there.
  bool FillStub(const std::string& key, int joint, Instance& instance) {
    if (instance.class_name == "Pose") {
      const auto pose = poses_.extract(joint);
      FillPose(joint, pose ? *pose.mapped() : Pose{.weight = 0}, instance);
      return !pose.empty();
    }
    if (instance.class_name == "NumberPose") {
      const auto number = numbers_.extract(key);
      if (number) FillNumber(*number.mapped(), instance);
      if (!number) instance.Set("Weight", 0.0F);
      return !number.empty();
    }
    if (instance.class_name == "KeyframeMarker") {
      const auto marker = markers_.lower_bound(key);
      if (marker == markers_.end() || marker->first != key) return false;
      instance.Set("Value", std::exchange(marker_list_[marker->second], nullptr)->value);
      markers_.erase(marker);
      return true;
    }
    if (names_.extract(key).empty()) instance.Set("Name", std::string(kUnnamed));
    return true;
  }

  void FillPose(int joint, const Pose& pose, Instance& instance) {
    Frame frame = ToFrame(pose.delta);
    if (joint != JointFinder::kNone) frame.position *= joints_.scale(joint);
    CFrame cframe = ToCFrame(frame);
    // What a stub kept of the saved numbers holds for as long as the key is the one that they gave.
    const auto* saved = std::get_if<CFrame>(instance.Find("CFrame"));
    if (saved != nullptr && IsFinite(*saved) &&
        Difference(ToCFrame(ToFrame(*saved)), cframe) <= kCFrameNoise * (1 + glm::length(cframe.position) / 10)) {
      cframe = *saved;
    }
    instance.Set("CFrame", cframe);
    instance.Set("Weight", pose.weight);
    SetEasing(pose.easing, instance);
    if (glm::any(glm::greaterThan(glm::abs(pose.delta.scale - 1.0F), glm::vec3(kScaleNoise)))) {
      findings_.Add("a Pose has no scale, so the scaling of {} was left out.", pose.name);
    }
  }

  size_t AddHolder(const std::string& name, size_t parent) {
    const size_t node = Add(Named("Pose", name), parent);
    FillPose(JointFinder::kNone, {.weight = 0}, nodes_[node].instance);
    return node;
  }

  // What holds the Poses of the skeleton's top joints in a Keyframe.
  size_t Top(size_t keyframe) {
    if (wrapper_.empty()) return keyframe;
    const auto [entry, added] = wrappers_.emplace(keyframe, kNowhere);
    if (!added) return entry->second;
    for (const size_t child : nodes_[keyframe].children) {
      const Instance& instance = nodes_[child].instance;
      if (instance.class_name == "Pose" && instance.name() == wrapper_) return entry->second = child;
    }
    return entry->second = AddHolder(wrapper_, keyframe);
  }

  size_t PlaceOf(int joint) {
    std::vector<int> missing;
    for (; joint != Joint::kNoParent && !places_.contains(joint); joint = skeleton_.joints[joint].parent) {
      missing.push_back(joint);
    }
    size_t place = joint == Joint::kNoParent ? Top(keyframes_.front()) : places_[joint];
    std::reverse(missing.begin(), missing.end());
    for (const int next : missing) place = places_[next] = AddHolder(skeleton_.joints[next].name, place);
    nodes_[place].stale = false;
    return place;
  }

  void WriteNumbers() {
    if (numbers_.empty()) return;
    const int head = joints_.Find("", "Head");
    if (face_ == kNowhere) face_ = Add(Named("Folder", "FaceControls"), PlaceOf(std::max(head, 0)));
    for (const auto& [name, number] : numbers_) {
      FillNumber(*number, nodes_[Add(Named("NumberPose", name), face_)].instance);
      if (head != JointFinder::kNone) continue;
      findings_.Add("the curves {} became NumberPoses, which the game plays only as the FaceControls of a Head.", name);
    }
  }

  Instance Assemble(size_t node) {
    Instance instance = std::move(nodes_[node].instance);
    for (const size_t index : nodes_[node].children) {
      Instance child = Assemble(index);
      if (nodes_[index].stale && (child.class_name != "Pose" || child.children.empty())) continue;
      instance.children.push_back(std::move(child));
    }
    return instance;
  }

  const JointFinder& joints_;
  const Skeleton& skeleton_;
  const std::string& wrapper_;
  Findings& findings_;

  // What the model has that is yet to be written.
  std::map<int, const Pose*> poses_;
  std::map<std::string, const NumberPose*> numbers_;
  std::multimap<std::string, size_t> markers_;
  std::vector<const Marker*> marker_list_;
  std::multiset<std::string> names_;

  std::deque<Node> nodes_;
  std::vector<size_t> keyframes_;
  std::map<int, size_t> places_;
  std::map<size_t, size_t> wrappers_;
  size_t face_ = kNowhere;
};

// A Pose at the top moves nothing in the game, so joints that move there need one above them. Empty if none does.
std::string WrapperName(const std::vector<Keyframe>& keyframes, const JointFinder& joints) {
  const auto moves = [](const Pose& pose) { return Difference(ToCFrame(ToFrame(pose.delta)), {}) > kCFrameNoise; };
  const auto has_moving_top = [&](const Keyframe& it) { return std::any_of(it.poses.begin(), it.poses.end(), moves); };
  if (std::none_of(keyframes.begin(), keyframes.end(), has_moving_top)) return "";
  std::string name(kRootPart);
  for (int number = 1; joints.Find("", name) != JointFinder::kNone; ++number) name = absl::StrCat("RootPart", number);
  return name;
}

// The Keyframes of the model at one time.
absl::Status AddMoment(absl::Span<const Keyframe> keyframes, MomentWriter& moment, Findings& findings) {
  for (const Keyframe& keyframe : keyframes) moment.AddModel(keyframe);
  for (const Keyframe& keyframe : keyframes) {
    if (keyframe.opaque.empty()) continue;
    KEYREEL_ASSIGN_OR_RETURN(std::optional<Instance> tree, DecodeOpaque(keyframe.opaque, "Keyframe"));
    if (tree) {
      moment.AddTree(*std::move(tree));
    } else {
      findings.Add(kForeignData, keyframe.name.empty() ? "Keyframe" : keyframe.name);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Instance> WriteSequence(const Clip& clip, const JointFinder& joints, Findings& findings,
                                       Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Keyframe> keyframes, ToKeyframes(clip, joints.skeleton(), &warnings));
  const std::string wrapper = WrapperName(keyframes, joints);
  if (!wrapper.empty()) {
    findings.Add("a Pose at the top of a Keyframe moves nothing in the game, so the joints were put under {}.",
                 wrapper);
  }
  KEYREEL_ASSIGN_OR_RETURN(std::optional<Instance> kept, DecodeOpaque(clip.opaque, "KeyframeSequence"));
  if (!kept && !clip.opaque.empty()) findings.Add(kForeignData, clip.name);
  Instance sequence = std::move(kept).value_or(Instance{.class_name = "KeyframeSequence"});
  std::vector<Instance> children;
  float time = -HUGE_VALF;
  for (auto first = keyframes.begin(), last = first; first != keyframes.end(); first = last) {
    while (last != keyframes.end() && last->time == first->time) ++last;
    MomentWriter moment(joints, wrapper, findings);
    const absl::Status status = AddMoment(absl::MakeSpan(&*first, last - first), moment, findings);
    if (!status.ok()) return About(absl::StrCat("the Keyframe at ", first->time, " s"), status);
    // Times that a float cannot tell apart keep their order.
    time = std::max(static_cast<float>(first->time), std::nextafter(time, HUGE_VALF));
    moment.Finish(time, children);
  }
  std::move(sequence.children.begin(), sequence.children.end(), std::back_inserter(children));
  sequence.children = std::move(children);
  sequence.Set("Name", clip.name.empty() ? sequence.class_name : clip.name);
  sequence.Set("Loop", clip.settings.loop());
  sequence.Set("Priority", FromPriority(clip.settings.priority()));
  sequence.Set("AuthoredHipHeight", sequence.Get("AuthoredHipHeight", 2.0F));
  NoteLosses(clip, findings);
  return sequence;
}

}  // namespace keyreel::roblox
