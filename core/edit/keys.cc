#include "keyreel/edit/keys.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/edit/editable.h"
#include "core/edit/keyframe_list.h"
#include "core/edit/loose_keys.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "core/playback/rotation.h"

namespace keyreel {
namespace {

// A place for a track in the clip that is being edited.
struct Slot {
  // Without a channel, `joint` is a curve's name.
  TrackTarget target;
  // Null if there is none, or once it is to be removed.
  TrackPtr* track = nullptr;

  bool is_curve() const { return target.channel == v1::CHANNEL_UNSPECIFIED; }
  int width() const { return is_curve() ? kCurveWidth : WidthOf(target.channel); }
  std::string name() const { return is_curve() ? "curve " + Quoted(target.joint) : Describe(target); }
};

// A copy of a clip, with the tracks that a choice names.
class Chosen {
 public:
  Chosen(const Clip& before, const Skeleton& skeleton, const TrackChoice& choice)
      : before_(before), skeleton_(skeleton), choice_(choice), clip_(before) {}
  Chosen(const Chosen&) = delete;
  Chosen& operator=(const Chosen&) = delete;

  // The tracks that the clip has. There is at least one.
  absl::StatusOr<std::vector<Slot>> Existing() {
    KEYREEL_RETURN_IF_ERROR(Check());
    if (!choice_.curve.empty()) KEYREEL_RETURN_IF_ERROR(RequireCurve(clip_, choice_.curve));
    std::vector<Slot> slots;
    for (auto& [target, track] : *tracks_) {
      const bool joint_fits = choice_.joint.empty() ? choice_.curve.empty() : choice_.joint == target.joint;
      if (joint_fits && Takes(target.channel)) slots.push_back({target, &track});
    }
    const bool everything = choice_.joint.empty() && choice_.curve.empty() && choice_.layer.empty() && !has_channel();
    for (auto& [name, curve] : clip_.curves) {
      if (everything || name == choice_.curve) slots.push_back({{name}, &curve});
    }
    if (!slots.empty()) return slots;
    return Invalid(choice_.joint.empty() ? "the clip" : "joint " + Quoted(choice_.joint), " has no ",
                   has_channel() ? absl::StrCat(ChannelName(choice_.channel), " ") : "", "keys",
                   choice_.layer.empty() ? "" : " in key layer " + Quoted(choice_.layer), ".");
  }

  // Those of one joint or curve, whether the clip has them or not. `one` refuses a joint without a channel.
  absl::StatusOr<std::vector<Slot>> Named(bool one) {
    KEYREEL_RETURN_IF_ERROR(Check());
    if (!choice_.curve.empty()) return std::vector<Slot>{{{choice_.curve}, &clip_.curves[choice_.curve]}};
    if (choice_.joint.empty()) return Invalid("no track was chosen. Give a joint or a curve.");
    if (one && !has_channel()) {
      return Invalid("joint ", Quoted(choice_.joint), " has three channels. Give translation, rotation or scale.");
    }
    std::vector<Slot> slots;
    for (const v1::Channel channel : kChannels) {
      if (Takes(channel)) slots.push_back({{choice_.joint, channel}, &(*tracks_)[{choice_.joint, channel}]});
    }
    return slots;
  }

  // What plays where there is no key.
  KeyValue Unkeyed(const Slot& slot) const {
    if (slot.is_curve()) return {};
    return ChannelOf(choice_.layer.empty() ? skeleton_.joints[joint_].rest : Transform(), slot.target.channel);
  }

  absl::Status Put(const Slot& slot, const LooseKeys& keys) const {
    TrackPtr& track = *slot.track;
    if (keys.empty()) {
      track = nullptr;
    } else {
      KEYREEL_ASSIGN_OR_RETURN(track, About(slot.name(), Tighten(slot.width(), keys, clip_.frame_rate, track)));
    }
    return absl::OkStatus();
  }

  void Reach(double seconds) {
    if (seconds > clip_.length + kKeyTolerance) clip_.length = seconds;
  }

  absl::StatusOr<Clip> Finish() {
    const auto removed = [](const auto& it) { return it.second == nullptr; };
    std::erase_if(*tracks_, removed);
    std::erase_if(clip_.curves, removed);
    std::erase_if(clip_.curve_kinds, [&](const auto& it) { return !clip_.curves.contains(it.first); });
    return FinishEdit(before_, skeleton_, std::move(clip_));
  }

  Clip& clip() { return clip_; }
  std::map<TrackTarget, TrackPtr>& tracks() { return *tracks_; }

  static absl::Status RequireCurve(const Clip& clip, const std::string& name) {
    if (clip.curves.contains(name)) return absl::OkStatus();
    std::vector<std::string> known;
    known.reserve(clip.curves.size());
    for (const auto& [other, curve] : clip.curves) known.push_back(other);
    return NoSuchName("curve", name, known);
  }

 private:
  bool has_channel() const { return choice_.channel != v1::CHANNEL_UNSPECIFIED; }
  bool Takes(v1::Channel channel) const { return !has_channel() || choice_.channel == channel; }

  absl::Status Check() {
    KEYREEL_RETURN_IF_ERROR(CheckEditable(clip_));
    if (!choice_.curve.empty() && (!choice_.joint.empty() || has_channel() || !choice_.layer.empty())) {
      return Invalid("curve ", Quoted(choice_.curve), " has no joint, channel or key layer. Give the curve alone.");
    }
    if (!v1::Channel_IsValid(choice_.channel))
      return Invalid("the channel is unknown. Give translation, rotation or scale.");
    if (!choice_.joint.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(joint_, JointToEdit(skeleton_, choice_.joint));
    }
    if (!choice_.layer.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(const size_t layer, LayerToEdit(clip_, choice_.layer));
      tracks_ = &clip_.layers[layer].tracks;
    }
    return absl::OkStatus();
  }

  const Clip& before_;
  const Skeleton& skeleton_;
  const TrackChoice& choice_;
  Clip clip_;
  std::map<TrackTarget, TrackPtr>* tracks_ = &clip_.tracks;
  int joint_ = 0;
};

struct Span {
  double start = 0;
  double end = 0;

  bool Has(double seconds) const { return seconds >= start - kKeyTolerance && seconds <= end + kKeyTolerance; }
};

// Refuses a span that holds none of the tracks' keys.
absl::Status RequireKeys(const std::vector<Slot>& slots, const Span& span) {
  if (!(span.start <= span.end)) {
    return Invalid("keys cannot run from ", span.start, " s to ", span.end,
                   " s. Give a start that is not after the end.");
  }
  const auto gap = [&](double seconds) { return std::max(span.start - seconds, seconds - span.end); };
  double nearest = (*slots.front().track)->times().front();
  for (const Slot& slot : slots) {
    const KeyTimes& times = (*slot.track)->times();
    for (size_t key = 0; key < times.size(); ++key) {
      if (span.Has(times[key])) return absl::OkStatus();
      if (gap(times[key]) < gap(nearest)) nearest = times[key];
    }
  }
  return Invalid("there is no key ", span.start == span.end ? "at " : absl::StrCat("from ", span.start, " s to "),
                 span.end, " s. The nearest is at ", ExactTime(nearest), " s.");
}

absl::Status Fill(const Slot& slot, absl::string_view what, const std::vector<float>& numbers, KeyValue& value) {
  if (numbers.empty()) return absl::OkStatus();
  if (numbers.size() != static_cast<size_t>(slot.width())) {
    return Invalid(slot.name(), " needs ", Counted(slot.width(), "number"), " in a ", what, ", not ", numbers.size(),
                   ".");
  }
  std::copy(numbers.begin(), numbers.end(), value.begin());
  return absl::OkStatus();
}

// InsertKey flattens the tangent that a key beyond either end brings into use, but for a new value it is wanted.
void KeepEndTangents(const Track& track, LooseKeys& keys) {
  const Keys& old = track.keys();
  if (old.in_tangents.empty()) return;
  if (keys.front().time < old.times.front())
    std::copy_n(old.in_tangents.begin(), track.width(), keys[1].in_tangent.begin());
  if (keys.back().time > old.times.back()) {
    std::copy_n(old.out_tangents.end() - track.width(), track.width(), keys[keys.size() - 2].out_tangent.begin());
  }
}

absl::Status ChangeKey(const Slot& slot, const NewKey& change, size_t index, LooseKeys& keys) {
  LooseKey& key = keys[index];
  const KeyValue old = key.value;
  if (change.easing != v1::EASING_UNSPECIFIED) key.easing = change.easing;
  KEYREEL_RETURN_IF_ERROR(Fill(slot, "value", change.value, key.value));
  KEYREEL_RETURN_IF_ERROR(Fill(slot, "tangent", change.in_tangent, key.in_tangent));
  KEYREEL_RETURN_IF_ERROR(Fill(slot, "tangent", change.out_tangent, key.out_tangent));
  const bool has_tangent = !change.in_tangent.empty() || !change.out_tangent.empty();
  const bool cubic =
      std::any_of(keys.begin(), keys.end(), [](const LooseKey& it) { return it.easing == v1::EASING_CUBIC; });
  if (has_tangent && !cubic)
    return Invalid(slot.name(), " has no cubic span for a tangent to shape. Make a key cubic.");
  // A cubic span to the far side's quaternion would go the long way round.
  if (cubic && !has_tangent && slot.width() == kRotationWidth && glm::dot(RotationOf(old), RotationOf(key.value)) < 0) {
    for (float& number : key.value) number = 0 - number;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Clip> SetKey(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, const NewKey& key) {
  KEYREEL_RETURN_IF_ERROR(CheckEditTime(key.time));
  Chosen chosen(clip, skeleton, choice);
  const bool has_numbers = !key.value.empty() || !key.in_tangent.empty() || !key.out_tangent.empty();
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Slot> slots, chosen.Named(has_numbers));
  const double time = OnKeyframe(clip, key.time);
  for (const Slot& slot : slots) {
    const TrackPtr track = *slot.track;
    const bool late = clip.tracks_start_at_first_key && !slot.is_curve() && choice.layer.empty();
    LooseKeys keys = track ? Loosen(*track) : LooseKeys{{time}};
    const size_t index = track ? InsertKey(*track, time, HoldsKeys(clip) && !slot.is_curve(), keys) : 0;
    if (!track || (late && time < track->times().front() - kKeyTolerance)) keys[index].value = chosen.Unkeyed(slot);
    if (track && !key.value.empty()) KeepEndTangents(*track, keys);
    KEYREEL_RETURN_IF_ERROR(ChangeKey(slot, key, index, keys));
    KEYREEL_RETURN_IF_ERROR(chosen.Put(slot, keys));
  }
  chosen.Reach(time);
  return chosen.Finish();
}

absl::StatusOr<Clip> MoveKeys(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, double start,
                              double end, double seconds, std::vector<std::string>* warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckEditTime(seconds));
  Chosen chosen(clip, skeleton, choice);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Slot> slots, chosen.Existing());
  const Span span{start, end};
  KEYREEL_RETURN_IF_ERROR(RequireKeys(slots, span));
  if (seconds == 0) return clip;
  const auto moved = [&](double time) {
    return span.Has(time) ? OnKeyframe(clip, OnFrame(time + seconds, clip.frame_rate)) : time;
  };
  size_t replaced = 0;
  std::set<std::string> joints;
  for (const Slot& slot : slots) {
    LooseKeys moving;
    LooseKeys staying;
    for (LooseKey key : Loosen(**slot.track)) {
      const double from = std::exchange(key.time, moved(key.time));
      (span.Has(from) ? moving : staying).push_back(key);
      if (from <= clip.length + kKeyTolerance) chosen.Reach(key.time);
    }
    replaced += std::erase_if(staying, [&](const LooseKey& key) {
      const auto next = std::partition_point(moving.begin(), moving.end(),
                                             [&](const LooseKey& it) { return it.time < key.time - kKeyTolerance; });
      return next != moving.end() && next->time <= key.time + kKeyTolerance;
    });
    LooseKeys keys(moving.size() + staying.size());
    std::merge(moving.begin(), moving.end(), staying.begin(), staying.end(), keys.begin(),
               [](const LooseKey& a, const LooseKey& b) { return a.time < b.time; });
    KEYREEL_RETURN_IF_ERROR(chosen.Put(slot, keys));
    if (!slot.is_curve()) joints.insert(slot.target.joint);
  }
  if (choice.layer.empty() && choice.channel == v1::CHANNEL_UNSPECIFIED) MovePoses(joints, moved, chosen.clip());
  if (replaced > 0)
    Warn(warnings, absl::StrCat("the moved keys replaced ", Counted(replaced, "key"), " where they landed."));
  return chosen.Finish();
}

absl::StatusOr<Clip> RemoveKeys(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, double start,
                                double end) {
  Chosen chosen(clip, skeleton, choice);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Slot> slots, chosen.Existing());
  const Span span{start, end};
  KEYREEL_RETURN_IF_ERROR(RequireKeys(slots, span));
  for (const Slot& slot : slots) {
    LooseKeys keys = Loosen(**slot.track);
    std::erase_if(keys, [&](const LooseKey& key) { return span.Has(key.time); });
    KEYREEL_RETURN_IF_ERROR(chosen.Put(slot, keys));
  }
  return chosen.Finish();
}

absl::StatusOr<Clip> SetTrack(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, Keys keys) {
  Chosen chosen(clip, skeleton, choice);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Slot> slots, chosen.Named(true));
  const Slot& slot = slots.front();
  KEYREEL_ASSIGN_OR_RETURN(*slot.track, About(slot.name(), Track::Create(slot.width(), std::move(keys))));
  chosen.Reach((*slot.track)->times().back());
  return chosen.Finish();
}

absl::StatusOr<Clip> MoveTracks(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice,
                                const std::string& to) {
  if (choice.joint.empty() && choice.curve.empty()) return Invalid("no track was chosen. Give a joint or a curve.");
  Chosen chosen(clip, skeleton, choice);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Slot> slots, chosen.Existing());
  if (!choice.joint.empty()) KEYREEL_RETURN_IF_ERROR(JointToEdit(skeleton, to).status());
  Clip& result = chosen.clip();
  for (const Slot& slot : slots) {
    const TrackTarget target{to, slot.target.channel};
    const Slot other{target, slot.is_curve() ? &result.curves[to] : &chosen.tracks()[target]};
    TrackPtr track = std::exchange(*slot.track, nullptr);
    if (*other.track) return Invalid(other.name(), " has keys already. Remove them first.");
    *other.track = std::move(track);
  }
  if (clip.curve_kinds.contains(choice.curve)) result.curve_kinds[to] = clip.curve_kinds.at(choice.curve);
  return chosen.Finish();
}

absl::StatusOr<Clip> RemoveTracks(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice) {
  Chosen chosen(clip, skeleton, choice);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Slot> slots, chosen.Existing());
  for (const Slot& slot : slots) *slot.track = nullptr;
  return chosen.Finish();
}

absl::StatusOr<Clip> SetCurveKind(Clip clip, const std::string& curve, v1::CurveKind kind) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_RETURN_IF_ERROR(Chosen::RequireCurve(clip, curve));
  if (!v1::CurveKind_IsValid(kind))
    return Invalid("curve kind ", kind, " is unknown. Give morph, attribute or material.");
  clip.curve_kinds.erase(curve);
  if (kind != v1::CURVE_KIND_UNSPECIFIED) clip.curve_kinds[curve] = kind;
  return clip;
}

}  // namespace keyreel
