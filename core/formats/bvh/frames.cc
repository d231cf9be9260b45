#include "core/formats/bvh/frames.h"

#include <map>
#include <utility>

#include "core/formats/euler.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::bvh {

Frames::Frames(const Hierarchy& hierarchy, double unit, size_t most_frames)
    : hierarchy_(hierarchy), unit_(unit), most_frames_(most_frames) {
  std::map<std::pair<int, v1::Channel>, std::vector<size_t>> columns;
  for (size_t index = 0; index < hierarchy.columns.size(); ++index) {
    columns[{hierarchy.columns[index].joint, hierarchy.columns[index].channel}].push_back(index);
  }
  for (auto& [target, indices] : columns) tracks_.push_back({target.first, target.second, std::move(indices)});
}

absl::Status Frames::Add(absl::Span<const double> row) {
  for (GrowingTrack& track : tracks_) {
    if (track.channel == v1::CHANNEL_ROTATION) {
      KEYREEL_RETURN_IF_ERROR(Append(RotationKey(track, row), track));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(const Key key, VectorKey(track, row));
      KEYREEL_RETURN_IF_ERROR(Append(key, track));
    }
  }
  ++size_;
  return absl::OkStatus();
}

Frames::Key Frames::RotationKey(const GrowingTrack& track, absl::Span<const double> row) const {
  glm::dquat q(1, 0, 0, 0);
  for (const size_t column : track.columns) q *= Turn(hierarchy_.columns[column].axis, row[column]);
  // An angle that wraps from 180 to -180 negates the quaternion, which would be a jump in what is stored.
  if (glm::dot(q, glm::dquat(track.last[3], track.last[0], track.last[1], track.last[2])) < 0) q = -q;
  const auto narrow = [](double number) { return ToFloat(number).value_or(0); };
  return {narrow(q.x), narrow(q.y), narrow(q.z), narrow(q.w)};
}

absl::StatusOr<Frames::Key> Frames::VectorKey(const GrowingTrack& track, absl::Span<const double> row) const {
  const Joint& joint = hierarchy_.skeleton.joints[track.joint];
  const bool translation = track.channel == v1::CHANNEL_TRANSLATION;
  const glm::vec3& rest = translation ? joint.rest.translation : joint.rest.scale;
  Key key = {rest.x, rest.y, rest.z, 0};
  for (const size_t column : track.columns) {
    const std::optional<float> number = ToFloat(translation ? row[column] * unit_ : row[column]);
    if (!number) {
      return Invalid("frame ", size_ + 1, " has ", row[column], " for ", Describe({joint.name, track.channel}),
                     ", which is too large. Fix or remove that frame.");
    }
    key[hierarchy_.columns[column].axis] = *number;
  }
  return key;
}

absl::Status Frames::Append(const Key& key, GrowingTrack& track) {
  const int width = WidthOf(track.channel);
  const auto push = [&](const Key& it) { track.values.insert(track.values.end(), it.begin(), it.begin() + width); };
  if (track.values.empty() && size_ > 0 && key != track.last) {
    reserved_bytes_ += most_frames_ * width * sizeof(float);
    if (reserved_bytes_ > kMaxClipBytes) {
      return Invalid("the clip takes over ", FormatBytes(kMaxClipBytes), ", which is the limit. Split or reduce it.");
    }
    track.values.reserve(most_frames_ * width);
    for (size_t frame = 0; frame < size_; ++frame) push(track.last);
  }
  if (!track.values.empty()) push(key);
  track.last = key;
  return absl::OkStatus();
}

absl::Status Frames::MoveInto(Clip& clip) && {
  for (GrowingTrack& track : tracks_) {
    const int width = WidthOf(track.channel);
    if (track.values.empty()) track.values.assign(track.last.begin(), track.last.begin() + width);
    const size_t count = track.values.size() / width;
    Keys keys{.times = KeyTimes::Regular(count, clip.frame_rate), .values = std::move(track.values)};
    const TrackTarget target{hierarchy_.skeleton.joints[track.joint].name, track.channel};
    KEYREEL_ASSIGN_OR_RETURN(clip.tracks[target], Track::Create(width, std::move(keys)));
  }
  return absl::OkStatus();
}

}  // namespace keyreel::bvh
