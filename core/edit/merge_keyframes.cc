#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/edit/keyframe_list.h"
#include "core/edit/keys_of.h"
#include "core/edit/merge_parts.h"

namespace keyreel {
namespace {

using Record = v1::KeyframeRecord;

// Either may be null.
template <typename Message>
bool SameRecord(const Message* a, const Message* b) {
  return a == nullptr || b == nullptr ? a == b : a->SerializeAsString() == b->SerializeAsString();
}

bool SameList(const Clip& a, const Clip& b) {
  return std::equal(a.keyframes.begin(), a.keyframes.end(), b.keyframes.begin(), b.keyframes.end(),
                    [](const Record& x, const Record& y) { return SameRecord(&x, &y); });
}

template <typename Key>
bool SameTracks(const std::map<Key, TrackPtr>& a, const std::map<Key, TrackPtr>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const auto& x, const auto& y) { return x.first == y.first && SameBits(x.second, y.second); });
}

// Whether all that a keyframe list follows is the same.
bool SameKeys(const Clip& a, const Clip& b) {
  return a.length == b.length && a.events == b.events && SameTracks(a.tracks, b.tracks) &&
         SameTracks(a.curves, b.curves);
}

// For a keyframe that both changed. A side that lacks it counts as having an empty one.
Record MergeRecord(double time, const Sides<const Record*>& found, Referee& referee) {
  const auto records = found.Map([](const Record* it) { return it != nullptr ? it : &Record::default_instance(); });
  const auto poses = records.Map([](const Record* record) {
    std::map<std::string, const v1::PoseRecord*> named;
    for (const v1::PoseRecord& pose : record->poses()) named[pose.joint()] = &pose;
    return named;
  });
  Record merged;
  merged.set_time(time);
  const auto same_opaque = [&](Side a, Side b) { return records[a]->opaque() == records[b]->opaque(); };
  const Stretches when = {{time, time}};
  merged.set_opaque(records[referee.Pick({v1::CONFLICT_KIND_PROPERTY, "keyframes"}, same_opaque, when)]->opaque());
  for (const std::string& joint : KeysOf(poses.ours, poses.theirs)) {
    const auto pose = poses.Map([&](const auto& side) { return ValueOrEmpty(side, joint); });
    const auto same = [&](Side a, Side b) { return SameRecord(pose[a], pose[b]); };
    const v1::PoseRecord* picked = pose[referee.Pick({v1::CONFLICT_KIND_JOINT, joint}, same, when)];
    if (picked != nullptr) *merged.add_poses() = *picked;
  }
  return merged;
}

std::vector<Record> MergeLists(const Clips& clips, Referee& referee) {
  // Several keyframes may share a time, and are told apart by their order.
  using Key = std::pair<double, int>;
  const auto lists = clips.Map([](const Clip* clip) {
    std::map<Key, const Record*> timed;
    Key key;
    for (const Record& record : clip->keyframes) {
      key = {record.time(), !timed.empty() && record.time() == key.first ? key.second + 1 : 0};
      timed[key] = &record;
    }
    return timed;
  });
  std::vector<Record> merged;
  for (const Key& key : KeysOf(lists.ours, lists.theirs)) {
    const auto record = lists.Map([&](const auto& side) { return ValueOrEmpty(side, key); });
    const bool ours = SameRecord(record.base, record.theirs) || SameRecord(record.ours, record.theirs);
    if (!ours && !SameRecord(record.base, record.ours)) {
      merged.push_back(MergeRecord(key.first, record, referee));
    } else if (const Record* picked = ours ? record.ours : record.theirs; picked != nullptr) {
      merged.push_back(*picked);
    }
  }
  return merged;
}

}  // namespace

void MergeKeyframes(const Clips& clips, Referee& referee, Clip& result) {
  result.keyframes = referee.retimed() ? clips[referee.timeline()]->keyframes : MergeLists(clips, referee);
  for (const Clip* side : {clips.ours, clips.theirs}) {
    if (SameList(result, *side) && SameKeys(result, *side)) return;
  }
  FollowKeys(result);
}

}  // namespace keyreel
