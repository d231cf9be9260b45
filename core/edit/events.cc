#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/edit/editable.h"
#include "core/edit/keyframe_list.h"
#include "core/model/clip_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/keys.h"
#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

absl::Status CheckIndex(const Clip& clip, size_t index) {
  if (index < clip.events.size()) return absl::OkStatus();
  return Invalid("there is no event ", index, ". The clip has ", clip.events.size(), ", counted from 0.");
}

absl::Status Place(Event event, Clip& clip) {
  const std::string about = "event " + Quoted(event.name);
  KEYREEL_RETURN_IF_ERROR(About(about, CheckWithin(clip, event.time)));
  KEYREEL_RETURN_IF_ERROR(ValidateEvents({event}));
  if (event.time + event.duration > clip.length + kKeyTolerance) {
    return Invalid(about, " would end at ", event.time + event.duration, " s, after the clip does at ", clip.length,
                   " s. Start it earlier, or shorten it.");
  }
  event.time = OnKeyframe(clip, std::clamp(event.time, 0.0, clip.length));
  const auto next = std::partition_point(clip.events.begin(), clip.events.end(),
                                         [&](const Event& other) { return other.time <= event.time; });
  clip.events.insert(next, std::move(event));
  return ValidateEvents(clip.events);
}

}  // namespace

absl::StatusOr<Clip> AddEvent(const Clip& clip, Event event) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  Clip result = clip;
  KEYREEL_RETURN_IF_ERROR(Place(std::move(event), result));
  FollowKeys(clip, result);
  return result;
}

absl::StatusOr<std::vector<size_t>> FindEvents(const Clip& clip, const std::string& name,
                                               std::optional<double> seconds) {
  std::vector<size_t> found;
  std::optional<double> nearest;
  std::set<std::string> names;
  for (size_t index = 0; index < clip.events.size(); ++index) {
    const Event& event = clip.events[index];
    names.insert(event.name);
    if (event.name != name) continue;
    const double gap = seconds ? std::abs(event.time - *seconds) : 0;
    if (gap <= kKeyTolerance) found.push_back(index);
    if (seconds && (!nearest || gap < std::abs(*nearest - *seconds))) nearest = event.time;
  }
  if (!found.empty()) return found;
  if (!nearest) return NoSuchName("event", name, {names.begin(), names.end()});
  return Invalid("there is no event ", Quoted(name), " at ", *seconds, " s. The nearest is at ", ExactTime(*nearest),
                 " s.");
}

absl::StatusOr<Clip> MoveEvent(const Clip& clip, size_t index, double seconds) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  KEYREEL_RETURN_IF_ERROR(CheckIndex(clip, index));
  Event event = clip.events[index];
  if (event.time == seconds) return clip;
  event.time = seconds;
  Clip result = clip;
  result.events.erase(result.events.begin() + static_cast<ptrdiff_t>(index));
  KEYREEL_RETURN_IF_ERROR(Place(std::move(event), result));
  FollowKeys(clip, result);
  return result;
}

absl::StatusOr<Clip> RemoveEvents(const Clip& clip, absl::Span<const size_t> indices) {
  KEYREEL_RETURN_IF_ERROR(CheckEditable(clip));
  std::vector<bool> removed(clip.events.size());
  for (const size_t index : indices) {
    KEYREEL_RETURN_IF_ERROR(CheckIndex(clip, index));
    removed[index] = true;
  }
  Clip result = clip;
  result.events.clear();
  for (size_t index = 0; index < removed.size(); ++index) {
    if (!removed[index]) result.events.push_back(clip.events[index]);
  }
  FollowKeys(clip, result);
  return result;
}

}  // namespace keyreel
