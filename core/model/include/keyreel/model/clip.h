#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/skeleton.h"
#include "keyreel/model/track.h"
#include "keyreel/v1/clip.pb.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// What a track drives. Its keys replace that part of the joint's rest transform.
struct TrackTarget {
  std::string joint;
  v1::Channel channel = v1::CHANNEL_UNSPECIFIED;

  bool operator==(const TrackTarget&) const = default;
  bool operator<(const TrackTarget& other) const {
    return std::tie(joint, channel) < std::tie(other.joint, other.channel);
  }
};

struct Event {
  std::string name;
  double time = 0;
  std::string value;
  // It is the name of the keyframe at that time, rather than a marker in it.
  bool names_keyframe = false;
  // Above 0 it is a notify state, which begins and ends.
  double duration = 0;
  // Clips that are blended keep step by it.
  bool sync_marker = false;
  // It is silent while its clip has less weight than this.
  float min_weight = 0;
  // Whether it fires while its clip follows another in a sync group.
  bool fires_on_followers = false;

  bool operator==(const Event&) const = default;
};

// Corrections on top of a clip's own keys. Each is an offset in its joint's own axes: the result is own * offset.
struct KeyLayer {
  // Unique in its clip.
  std::string name;
  bool muted = false;
  std::map<TrackTarget, TrackPtr> tracks;
};

// An animation. Copies are cheap, as they share their tracks. keyreel/v1/clip.proto describes each field in full.
struct Clip {
  std::string name;
  // The name was made up, from a file's name for example, so it stays out of the digest.
  bool name_is_provenance = false;
  // Seconds. Keys and events may lie outside it.
  double length = 0;
  FrameRate frame_rate;
  // The source's frame number and timecode at time 0.
  int64_t first_frame = 0;
  std::string timecode;
  // A setting that is not set has its default, and an upload inherits it.
  v1::ClipSettings settings;
  // In time order.
  std::vector<Event> events;
  // What the Keyframes that it was built from said beyond its tracks and events, in time order.
  std::vector<v1::KeyframeRecord> keyframes;
  // A track leaves its joint alone until its first key, as in Roblox, instead of holding that key.
  bool tracks_start_at_first_key = false;
  // What it lacks is absent on purpose, so an upload inherits no settings, events or curves. Set on a fetched clip.
  bool complete = false;
  std::map<TrackTarget, TrackPtr> tracks;
  std::map<std::string, TrackPtr> curves;
  // What curves drive. One that is not here has no particular kind.
  std::map<std::string, v1::CurveKind> curve_kinds;
  // Custom attributes that do not change, ordered by joint and then by name.
  std::vector<v1::JointAttribute> attributes;
  // In the order that they apply.
  std::vector<KeyLayer> layers;
  // Carried for the authoring tool and never read.
  std::string opaque;
  // A cooked clip has this in place of tracks, curves and layers. It can be played and saved, but not edited or stored.
  std::shared_ptr<const std::string> compressed;
};

// "translation", "rotation" or "scale".
absl::string_view ChannelName(v1::Channel channel);

v1::CurveKind KindOfCurve(const Clip& clip, const std::string& name);

// The order of Clip::attributes.
bool ComesBefore(const v1::JointAttribute& a, const v1::JointAttribute& b);

// Whether it has no keys, events or keyframes.
bool IsEmpty(const Clip& clip);

// The time of its last key, keyframe or event, and at least 0.
double LastKeyTime(const Clip& clip);

// The memory that its keys take.
uint64_t DecodedBytes(const Clip& clip);

// The joint that carries root motion: the setting, or else the highest joint whose translation Changes, or else the
// first joint. Both arguments must be valid.
std::string RootJoint(const Clip& clip, const Skeleton& skeleton);

// Gives INVALID_ARGUMENT, naming the part, unless `clip` keeps the rules above and names only joints of `skeleton`.
absl::Status Validate(const Clip& clip, const Skeleton& skeleton);

}  // namespace keyreel
