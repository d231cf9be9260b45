#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/edit/editable.h"
#include "core/edit/keys_of.h"
#include "core/edit/merge_motion.h"
#include "core/edit/merge_parts.h"
#include "core/edit/refit.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using Names = std::vector<std::string>;

Stretches Throughout() { return {{-HUGE_VAL, HUGE_VAL}}; }

bool Has(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

class KeyMerger {
 public:
  KeyMerger(const Skeleton& skeleton, const Clips& clips, Referee& referee, Clip& result)
      : skeleton_(skeleton),
        joints_(IndexJoints(skeleton)),
        units_(TranslationUnits(skeleton)),
        clips_(clips),
        referee_(referee),
        result_(result) {}

  absl::Status Run() {
    for (const Joint& joint : skeleton_.joints) {
      const auto motion = [&](const Clip* clip, v1::Channel channel) {
        return JointMotion(*clip, joint, channel, UnitOf(joint.name));
      };
      KEYREEL_RETURN_IF_ERROR(MergeJoint({v1::CONFLICT_KIND_JOINT, joint.name}, motion, result_.tracks));
    }
    const Sides<Names> layers = clips_.Map([](const Clip* clip) {
      Names names;
      for (const KeyLayer& layer : clip->layers) names.push_back(layer.name);
      return names;
    });
    for (const std::string& name : OrderLayers(layers)) KEYREEL_RETURN_IF_ERROR(MergeLayer(name));
    for (const std::string& name : KeysOf(clips_.base->curves, clips_.ours->curves, clips_.theirs->curves)) {
      KEYREEL_RETURN_IF_ERROR(MergeCurve(name));
    }
    return absl::OkStatus();
  }

 private:
  double UnitOf(const std::string& joint) const { return units_[joints_.at(joint)]; }

  // All three are compared as the result will play, so that changing a setting edits no joint.
  Motion AsMerged(Motion motion) const {
    motion.holds = HoldsKeys(result_);
    return motion;
  }

  absl::Status MergeJoint(const Subject& subject, absl::FunctionRef<Motion(const Clip*, v1::Channel)> motion,
                          std::map<TrackTarget, TrackPtr>& tracks) {
    std::vector<Sides<Motion>> channels;
    channels.reserve(kChannels.size());
    for (const v1::Channel channel : kChannels) {
      channels.push_back(clips_.Map([&](const Clip* clip) { return AsMerged(motion(clip, channel)); }));
    }
    const bool starts_late = subject.layer.empty() && result_.tracks_start_at_first_key;
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<TrackPtr> merged,
                             MergeMotion(subject, channels, starts_late, result_.frame_rate, referee_));
    for (size_t index = 0; index < merged.size(); ++index) {
      if (merged[index]) tracks[{subject.name, kChannels[index]}] = merged[index];
    }
    return absl::OkStatus();
  }

  // For a curve or layer that a side lacks. `differ` compares two sides, either of which may be that one.
  Side PickWhole(const Subject& subject, absl::FunctionRef<bool(Side, Side)> differ) {
    if (referee_.retimed()) {
      return referee_.PickRetimed(subject, !differ(Side::kOurs, Side::kTheirs),
                                  [&](Side side) { return differ(Side::kBase, side) ? Throughout() : Stretches(); });
    }
    return referee_.Pick(subject, [&](Side a, Side b) { return !differ(a, b); });
  }

  absl::Status MergeCurve(const std::string& name) {
    const Subject subject{v1::CONFLICT_KIND_CURVE, name};
    const Sides<Motion> motion = clips_.Map([&](const Clip* clip) { return CurveMotion(*clip, name); });
    const auto kinds = clips_.Map([&](const Clip* clip) { return KindOfCurve(*clip, name); });
    TrackPtr track;
    v1::CurveKind kind = v1::CURVE_KIND_UNSPECIFIED;
    // A curve that both added is merged as two edits of one that was zero.
    if (motion.ours.track && motion.theirs.track) {
      KEYREEL_ASSIGN_OR_RETURN(const std::vector<TrackPtr> merged,
                               MergeMotion(subject, {motion}, false, result_.frame_rate, referee_));
      track = merged.front();
      kind = kinds[referee_.Pick(subject, [&](Side a, Side b) { return kinds[a] == kinds[b]; })];
    } else {
      const Side side = PickWhole(subject, [&](Side a, Side b) {
        return !motion[a].track != !motion[b].track || !MeasureGap(motion[a], motion[b]).stretches.empty();
      });
      track = motion[side].track;
      kind = kinds[side];
    }
    if (track) result_.curves[name] = track;
    if (track && kind != v1::CURVE_KIND_UNSPECIFIED) result_.curve_kinds[name] = kind;
    return absl::OkStatus();
  }

  // Every layer of either side. Those that both have keep the order of the side that changed it.
  Names OrderLayers(const Sides<Names>& layers) {
    const Sides<Names> shared = layers.Map([&](Names names) {
      std::erase_if(names, [&](const std::string& it) {
        return !Has(layers.base, it) || !Has(layers.ours, it) || !Has(layers.theirs, it);
      });
      return names;
    });
    Names order = shared[referee_.Pick({v1::CONFLICT_KIND_PROPERTY, "layers"},
                                       [&](Side a, Side b) { return shared[a] == shared[b]; })];
    if (layers.ours == layers.base) order = layers.theirs;
    if (layers.theirs == layers.base) order = layers.ours;
    std::set<std::pair<size_t, std::string>> others;
    for (const Names* side : {&layers.ours, &layers.theirs}) {
      for (size_t place = 0; place < side->size(); ++place) others.emplace(place, (*side)[place]);
    }
    for (const auto& [place, name] : others) {
      if (!Has(order, name)) order.push_back(name);
    }
    return order;
  }

  absl::Status MergeLayer(const std::string& name) {
    const Subject subject{v1::CONFLICT_KIND_LAYER, name};
    const auto layers = clips_.Map([&](const Clip* clip) { return FindLayer(*clip, name); });
    const auto contents = layers.Map([](const KeyLayer* layer) { return layer != nullptr ? *layer : KeyLayer(); });
    const std::set<TrackTarget> targets = KeysOf(contents.base.tracks, contents.ours.tracks, contents.theirs.tracks);
    const auto motion = [&](const Clip* clip, const TrackTarget& target) {
      return LayerMotion(*clip, FindLayer(*clip, name), target, UnitOf(target.joint));
    };
    if (layers.ours == nullptr || layers.theirs == nullptr) {
      const Side side = PickWhole(subject, [&](Side a, Side b) {
        if (layers[a] == nullptr || layers[b] == nullptr) return layers[a] != layers[b];
        return std::any_of(targets.begin(), targets.end(), [&](const TrackTarget& target) {
          return !MeasureGap(motion(clips_[a], target), motion(clips_[b], target)).stretches.empty();
        });
      });
      if (layers[side] != nullptr) result_.layers.push_back(*layers[side]);
      return absl::OkStatus();
    }
    KeyLayer merged{.name = name};
    merged.muted =
        contents[referee_.Pick(subject, [&](Side a, Side b) { return contents[a].muted == contents[b].muted; })].muted;
    std::set<std::string> joints;
    for (const TrackTarget& target : targets) joints.insert(target.joint);
    for (const std::string& joint : joints) {
      const auto of_joint = [&](const Clip* clip, v1::Channel channel) { return motion(clip, {joint, channel}); };
      KEYREEL_RETURN_IF_ERROR(MergeJoint({v1::CONFLICT_KIND_JOINT, joint, name}, of_joint, merged.tracks));
    }
    result_.layers.push_back(std::move(merged));
    return absl::OkStatus();
  }

  const Skeleton& skeleton_;
  const JointIndex joints_;
  const std::vector<double> units_;
  const Clips& clips_;
  Referee& referee_;
  Clip& result_;
};

}  // namespace

absl::Status MergeKeys(const Skeleton& skeleton, const Clips& clips, Referee& referee, Clip& result) {
  return KeyMerger(skeleton, clips, referee, result).Run();
}

}  // namespace keyreel
