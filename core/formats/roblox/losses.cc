#include "core/formats/losses.h"

#include <string>

#include "core/formats/roblox/clips.h"

namespace keyreel::roblox {

void NoteLosses(const Skeleton& skeleton, Findings& findings) {
  for (const Socket& socket : skeleton.sockets) {
    findings.Add("a KeyframeSequence has no place for the sockets {}, so they were left out.", socket.name);
  }
  for (const std::string& setting : ChangedSettings(skeleton.settings)) {
    findings.Add("a KeyframeSequence has no place for the skeleton's settings, so it lost {}.", setting);
  }
}

void NoteLosses(const Clip& clip, Findings& findings) {
  for (const std::string& setting : ChangedSettings(clip.settings)) {
    if (setting == "loop" || setting == "priority") continue;
    findings.Add("a KeyframeSequence has no settings but loop and priority, so it lost {}.", setting);
  }
  for (const auto& [name, kind] : clip.curve_kinds) {
    if (kind == v1::CURVE_KIND_UNSPECIFIED || kind == v1::CURVE_KIND_MORPH) continue;
    findings.Add("a NumberPose has no kind, so the curves {} will read back as morphs.", name);
  }
  for (const Event& event : clip.events) {
    if (event.duration > 0) findings.Add("a marker has no duration, so only the start of {} was kept.", event.name);
    if (event.sync_marker) findings.Add("the sync markers {} became plain markers, which sync nothing.", event.name);
    if (event.min_weight != 0 || event.fires_on_followers) {
      findings.Add("a marker always fires, so the conditions on {} were left out.", event.name);
    }
  }
  for (const v1::JointAttribute& attribute : clip.attributes) {
    findings.Add("a KeyframeSequence has no place for the custom attributes {}, so they were left out.",
                 attribute.name());
  }
  if (clip.first_frame != 0) {
    findings.Add("a KeyframeSequence does not number its frames, so the first frame of {} became 0.", clip.name);
  }
  if (clip.timecode.find_first_of("123456789") != std::string::npos) {
    findings.Add("a KeyframeSequence has no timecode, so that of {} was left out.", clip.name);
  }
}

}  // namespace keyreel::roblox
