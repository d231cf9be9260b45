#include "keyreel/edit/diff.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_format.h"
#include "core/edit/editable.h"
#include "core/edit/event_changes.h"
#include "core/edit/keys_of.h"
#include "core/edit/motion_gap.h"
#include "core/edit/property_changes.h"
#include "core/edit/refit.h"
#include "core/model/messages.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "keyreel/model/settings.h"

namespace keyreel {
namespace {

// A skeleton with its clip, which is empty if it has none.
struct Moving {
  const Skeleton* skeleton = nullptr;
  Clip clip;
};

// Keys on a placeholder are changes from a rest that it does not know, so they borrow the other's.
absl::StatusOr<Moving> Prepare(const Bundle& bundle, const Skeleton& other) {
  Moving moving{&bundle.skeleton, bundle.clip.value_or(Clip())};
  KEYREEL_RETURN_IF_ERROR(CheckEditable(moving.clip));
  if (!bundle.clip || !bundle.skeleton.placeholder || other.placeholder || !CheckFit(bundle.skeleton, other).ok()) {
    return moving;
  }
  KEYREEL_ASSIGN_OR_RETURN(moving.clip, Bind(moving.clip, bundle.skeleton, other));
  moving.skeleton = &other;
  return moving;
}

void AddJoint(const std::string& name, v1::ChangeKind kind, v1::Difference& difference) {
  v1::JointChange& change = *difference.add_joints();
  change.set_name(name);
  change.set_kind(kind);
}

void DiffJoint(const std::string& name, const std::string& layer, double length,
               absl::FunctionRef<Divergence(v1::Channel)> measure, v1::Difference& difference) {
  v1::JointChange change;
  Stretches stretches;
  for (const v1::Channel channel : kChannels) {
    const Divergence gap = measure(channel);
    if (gap.stretches.empty()) continue;
    stretches = Unite(stretches, gap.stretches);
    if (channel == v1::CHANNEL_TRANSLATION) change.set_centimetres(gap.largest);
    if (channel == v1::CHANNEL_ROTATION) change.set_degrees(gap.largest);
    if (channel == v1::CHANNEL_SCALE) change.set_scale(gap.largest);
  }
  if (stretches.empty()) return;
  change.set_name(name);
  change.set_kind(v1::CHANGE_KIND_CHANGED);
  change.set_layer(layer);
  AddRanges(stretches, length, *change.mutable_ranges());
  *difference.add_joints() = std::move(change);
}

void DiffJoints(const Moving& before, const Moving& after, v1::Difference& difference) {
  const JointIndex old_joints = IndexJoints(*before.skeleton);
  const JointIndex new_joints = IndexJoints(*after.skeleton);
  const std::vector<double> units = TranslationUnits(*after.skeleton);
  const double length = std::max(before.clip.length, after.clip.length);
  for (const Joint& joint : after.skeleton->joints) {
    const auto old = old_joints.find(joint.name);
    if (old == old_joints.end()) {
      AddJoint(joint.name, v1::CHANGE_KIND_ADDED, difference);
      continue;
    }
    const double unit = units[new_joints.at(joint.name)];
    const auto measure = [&](v1::Channel channel) {
      return MeasureGap(JointMotion(before.clip, before.skeleton->joints[old->second], channel, unit),
                        JointMotion(after.clip, joint, channel, unit));
    };
    DiffJoint(joint.name, "", length, measure, difference);
  }
  for (const Joint& joint : before.skeleton->joints) {
    if (!new_joints.contains(joint.name)) AddJoint(joint.name, v1::CHANGE_KIND_REMOVED, difference);
  }
  std::set<std::pair<std::string, std::string>> layered;
  for (const Clip* clip : {&before.clip, &after.clip}) {
    for (const KeyLayer& layer : clip->layers) {
      for (const auto& [target, track] : layer.tracks) layered.emplace(layer.name, target.joint);
    }
  }
  for (const auto& place : layered) {
    const auto joint = new_joints.find(place.second);
    if (joint == new_joints.end()) continue;
    const auto motion = [&](const Clip& clip, v1::Channel channel) {
      return LayerMotion(clip, FindLayer(clip, place.first), {place.second, channel}, units[joint->second]);
    };
    const auto measure = [&](v1::Channel it) { return MeasureGap(motion(before.clip, it), motion(after.clip, it)); };
    DiffJoint(place.second, place.first, length, measure, difference);
  }
}

void DiffCurves(const Clip& before, const Clip& after, v1::Difference& difference) {
  for (const std::string& name : KeysOf(before.curves, after.curves)) {
    v1::CurveChange change;
    change.set_name(name);
    change.set_kind(!before.curves.contains(name)  ? v1::CHANGE_KIND_ADDED
                    : !after.curves.contains(name) ? v1::CHANGE_KIND_REMOVED
                                                   : v1::CHANGE_KIND_CHANGED);
    if (change.kind() == v1::CHANGE_KIND_CHANGED) {
      const Divergence gap = MeasureGap(CurveMotion(before, name), CurveMotion(after, name));
      if (gap.stretches.empty()) continue;
      AddRanges(gap.stretches, std::max(before.length, after.length), *change.mutable_ranges());
      change.set_amount(gap.largest);
    }
    *difference.add_curves() = std::move(change);
  }
}

void DiffEvents(const Clip& before, const Clip& after, v1::Difference& difference) {
  const auto old_events = EventsByName(before.events);
  const auto new_events = EventsByName(after.events);
  for (const std::string& name : KeysOf(old_events, new_events)) {
    const std::vector<Event> old = ValueOrEmpty(old_events, name);
    const EventEdits edits = CompareEvents(old, ValueOrEmpty(new_events, name));
    for (size_t index = 0; index < std::max(edits.removed.size(), edits.added.size()); ++index) {
      v1::EventChange& change = *difference.add_events();
      change.set_name(name);
      if (index < edits.removed.size()) *change.mutable_before() = ToMessage(old[edits.removed[index]]);
      if (index < edits.added.size()) *change.mutable_after() = ToMessage(edits.added[index]);
      change.set_kind(!change.has_before()  ? v1::CHANGE_KIND_ADDED
                      : !change.has_after() ? v1::CHANGE_KIND_REMOVED
                                            : v1::CHANGE_KIND_CHANGED);
    }
  }
  const auto time = [](const v1::EventChange* it) { return (it->has_after() ? it->after() : it->before()).time(); };
  std::stable_sort(difference.mutable_events()->pointer_begin(), difference.mutable_events()->pointer_end(),
                   [&](const v1::EventChange* a, const v1::EventChange* b) { return time(a) < time(b); });
}

}  // namespace

absl::StatusOr<v1::Difference> Diff(const Bundle& before, const Bundle& after) {
  KEYREEL_ASSIGN_OR_RETURN(const Moving first, Prepare(before, after.skeleton));
  KEYREEL_ASSIGN_OR_RETURN(const Moving second, Prepare(after, before.skeleton));
  v1::Difference difference;
  DiffJoints(first, second, difference);
  DiffCurves(first.clip, second.clip, difference);
  DiffEvents(first.clip, second.clip, difference);
  DiffFields("", SettingsOf(before), SettingsOf(after), *difference.mutable_settings());
  DiffProperties(before, after, *difference.mutable_properties());
  return difference;
}

std::string FormatRanges(const google::protobuf::RepeatedPtrField<v1::TimeRange>& ranges) {
  constexpr int kMostShown = 4;
  const auto seconds = [](double time) { return absl::StrFormat("%.10g", std::round(time * 1000) / 1000); };
  std::string text;
  for (int index = 0; index < std::min(ranges.size(), kMostShown); ++index) {
    const std::string start = seconds(ranges[index].start());
    const std::string end = seconds(ranges[index].end());
    absl::StrAppend(&text, index == 0 ? "" : ", ", start, start == end ? "" : "-" + end, " s");
  }
  if (ranges.size() > kMostShown) absl::StrAppend(&text, " and ", ranges.size() - kMostShown, " more");
  return text;
}

}  // namespace keyreel
