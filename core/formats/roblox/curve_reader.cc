#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/edit/rest_frame.h"
#include "core/formats/roblox/clips.h"
#include "core/formats/roblox/curve_keys.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::roblox {
namespace {

// By the number of Roblox's RotationOrder.
constexpr std::array<std::array<int, 3>, 6> kOrders = {
    {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
// The MarkerCurve that Studio turns named keyframes into.
constexpr absl::string_view kKeyframeNames = "NamedKeyframeEvent";

std::string Label(const Instance& instance) { return instance.class_name + " " + Quoted(instance.name()); }

bool IsMotion(const Instance& instance) {
  const std::string& kind = instance.class_name;
  return kind == "Folder" || kind == "FloatCurve" || kind == "MarkerCurve";
}

class CurveReader {
 public:
  CurveReader(const JointFinder& joints, size_t& keys_left, Findings& findings)
      : joints_(joints), keys_left_(keys_left), findings_(findings) {}

  absl::StatusOr<Clip> Read(Instance& animation) {
    for (const Instance& child : animation.children) {
      if (IsMotion(child)) KEYREEL_RETURN_IF_ERROR(Visit(child, ""));
    }
    std::erase_if(animation.children, IsMotion);
    absl::c_stable_sort(clip_.events, [](const Event& a, const Event& b) { return a.time < b.time; });
    // Curves are smooth between any keys, so whatever bakes them should do it at the game's own rate.
    clip_.frame_rate = {60, 1};
    KEYREEL_RETURN_IF_ERROR(Validate(clip_, joints_.skeleton()));
    return std::move(clip_);
  }

 private:
  absl::Status Visit(const Instance& instance, absl::string_view parent) {
    if (instance.class_name == "FloatCurve") return About(Label(instance), ReadControl(instance));
    if (instance.class_name == "MarkerCurve") return About(Label(instance), ReadMarkers(instance));
    for (const Instance& child : instance.children) {
      if (IsMotion(child)) {
        KEYREEL_RETURN_IF_ERROR(Visit(child, instance.name()));
      } else if (const absl::Status status = ReadChannel(child, parent, instance.name()); !status.ok()) {
        return About(absl::StrCat("the ", Label(child), " of ", Quoted(instance.name())), status);
      }
    }
    return absl::OkStatus();
  }

  // Curves that are not played still count towards the length.
  template <typename Curve>
  absl::StatusOr<Curve> Load(const Instance& instance, absl::StatusOr<Curve> (*parse)(absl::string_view)) {
    KEYREEL_ASSIGN_OR_RETURN(Curve curve, parse(instance.Get<std::string>("ValuesAndTimes")));
    if (!curve.empty()) clip_.length = std::max(clip_.length, curve.back().time);
    return curve;
  }

  absl::Status ReadControl(const Instance& instance) {
    KEYREEL_ASSIGN_OR_RETURN(const FloatCurve curve, Load(instance, ParseFloatCurve));
    if (curve.empty()) return absl::OkStatus();
    const std::string name = ToUtf8(instance.name());
    if (!clip_.curve_kinds.emplace(name, v1::CURVE_KIND_MORPH).second) {
      findings_.Add("several curves drive {} in the same way, and only the first was read.", name);
      return absl::OkStatus();
    }
    KEYREEL_ASSIGN_OR_RETURN(Keys keys, VectorKeys({&curve, 1}, 1, keys_left_));
    KEYREEL_ASSIGN_OR_RETURN(clip_.curves[name], Track::Create(kCurveWidth, std::move(keys)));
    return absl::OkStatus();
  }

  absl::Status ReadMarkers(const Instance& instance) {
    KEYREEL_ASSIGN_OR_RETURN(const MarkerCurve curve, Load(instance, ParseMarkerCurve));
    const std::string name = ToUtf8(instance.name());
    if (!curve.empty()) KEYREEL_RETURN_IF_ERROR(ValidateLabel("marker", name));
    KEYREEL_RETURN_IF_ERROR(CheckCount(clip_.events.size() + curve.size(), kMaxEvents, "events"));
    for (const auto& key : curve) {
      const std::string text = ToUtf8(key.value);
      if (name != kKeyframeNames) {
        clip_.events.push_back({name, key.time, text});
      } else if (!text.empty() && text != "Keyframe") {
        clip_.events.push_back({.name = text, .time = key.time, .names_keyframe = true});
      }
    }
    return absl::OkStatus();
  }

  // Nothing if its curves have no keys.
  absl::StatusOr<std::optional<Keys>> ReadAxes(const Instance& instance, double scale) {
    std::array<FloatCurve, 3> axes;
    for (const Instance& child : instance.children) {
      const std::string& name = child.name();
      if (child.class_name != "FloatCurve" || (name != "X" && name != "Y" && name != "Z")) continue;
      KEYREEL_ASSIGN_OR_RETURN(axes[name[0] - 'X'], About(Label(child), Load(child, ParseFloatCurve)));
    }
    if (absl::c_all_of(axes, [](const FloatCurve& curve) { return curve.empty(); })) return std::nullopt;
    if (instance.class_name == "Vector3Curve") return VectorKeys(axes, kStud / scale, keys_left_);
    KEYREEL_ASSIGN_OR_RETURN(const double order, instance.Number("RotationOrder", 0));
    if (order < 0 || order >= static_cast<double>(kOrders.size())) {
      return Invalid("its RotationOrder is ", order, ", which this release does not know.");
    }
    return EulerKeys(axes, kOrders[static_cast<size_t>(order)], keys_left_);
  }

  absl::StatusOr<std::optional<Keys>> ReadRotations(const Instance& instance, const std::string& part) {
    KEYREEL_ASSIGN_OR_RETURN(const RotationCurve curve, Load(instance, ParseRotationCurve));
    if (curve.empty()) return std::nullopt;
    for (size_t at = 0; at + 1 < curve.size(); ++at) {
      if (curve[at].mode != Mode::kCubic || (curve[at].right == 0 && curve[at + 1].left == 0)) continue;
      findings_.Add(
          "Roblox does not say what a RotationCurve's tangents mean. Those of {} were read as the share of "
          "the turn that is made in a second.",
          part);
    }
    return RotationKeys(curve, keys_left_);
  }

  absl::Status ReadChannel(const Instance& instance, absl::string_view parent, const std::string& part) {
    const std::string& kind = instance.class_name;
    const bool position = kind == "Vector3Curve" && instance.name() == "Position";
    const bool rotation = (kind == "EulerRotationCurve" || kind == "RotationCurve") && instance.name() == "Rotation";
    if (!position && !rotation) {
      findings_.Add("what is neither a joint's Position nor its Rotation was left out: {}.",
                    part + "." + instance.name());
      return absl::OkStatus();
    }
    const int index = joints_.Find(parent, part);
    KEYREEL_ASSIGN_OR_RETURN(std::optional<Keys> keys,
                             kind == "RotationCurve"
                                 ? ReadRotations(instance, part)
                                 : ReadAxes(instance, index == JointFinder::kNone ? 1 : joints_.scale(index)));
    if (!keys) return absl::OkStatus();
    if (index == JointFinder::kNone || (parent.empty() && part == kRootPart)) {
      findings_.Add("the rig has no joint that moves {}, so those curves were left out.", part);
      return absl::OkStatus();
    }
    const Joint& joint = joints_.skeleton().joints[index];
    const v1::Channel channel = position ? v1::CHANNEL_TRANSLATION : v1::CHANNEL_ROTATION;
    KEYREEL_ASSIGN_OR_RETURN(TrackPtr track, ApplyToRest(joint.rest, channel, *std::move(keys)));
    if (!clip_.tracks.emplace(TrackTarget{joint.name, channel}, std::move(track)).second) {
      findings_.Add("several curves drive {} in the same way, and only the first was read.", part);
    }
    return absl::OkStatus();
  }

  const JointFinder& joints_;
  size_t& keys_left_;
  Findings& findings_;
  Clip clip_;
};

}  // namespace

absl::StatusOr<Clip> ReadCurves(Instance& animation, const JointFinder& joints, size_t& keys_left, Findings& findings) {
  return CurveReader(joints, keys_left, findings).Read(animation);
}

}  // namespace keyreel::roblox
