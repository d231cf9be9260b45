#include "tests/core/edit/edit_fixture.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "keyreel/playback/sampler.h"

namespace keyreel {
namespace {

TrackPtr RandomTrack(std::mt19937& random, int width) {
  const auto number = [&] { return static_cast<float>(static_cast<double>(random() % 2001) / 1000 - 1); };
  std::vector<double> times;
  for (int tenth = 0; tenth <= 10; ++tenth) {
    if (random() % 3 == 0) times.push_back(tenth / 10.0);
  }
  if (times.empty()) times.push_back(0.5);
  Keys keys{KeyTimes::Listed(times)};
  for (size_t key = 0; key < times.size(); ++key) {
    const bool own = random() % 2 == 0;
    keys.easings.push_back(
        static_cast<v1::Easing>(own ? v1::EASING_LINEAR + random() % 3 : v1::EASING_ROBLOX_LINEAR_IN + random() % 18));
    for (int part = 0; part < width; ++part) keys.values.push_back(part == 3 ? 2 : number());
  }
  if (std::count(keys.easings.begin(), keys.easings.end(), v1::EASING_CUBIC) > 0) {
    for (size_t at = 0; at < keys.values.size(); ++at) {
      keys.in_tangents.push_back(number());
      keys.out_tangents.push_back(number());
    }
  }
  return Must(Track::Create(width, std::move(keys)));
}

}  // namespace

std::vector<double> TimesOf(const TrackPtr& track) {
  std::vector<double> times;
  times.reserve(track->size());
  for (size_t key = 0; key < track->size(); ++key) times.push_back(track->times()[key]);
  return times;
}

std::vector<double> KeyframeTimes(const Clip& clip) {
  std::vector<double> times;
  times.reserve(clip.keyframes.size());
  for (const v1::KeyframeRecord& keyframe : clip.keyframes) times.push_back(keyframe.time());
  return times;
}

float ValueAt(const TrackPtr& track, double seconds) {
  std::vector<float> value(track->width());
  SampleTrack(*track, seconds, absl::MakeSpan(value));
  return value.front();
}

TrackPtr Turns(std::vector<double> times, const std::vector<glm::quat>& turns, std::vector<v1::Easing> easings) {
  std::vector<float> values;
  for (const glm::quat& turn : turns) values.insert(values.end(), {turn.x, turn.y, turn.z, turn.w});
  return MakeTrack(kRotationWidth, std::move(times), std::move(values), std::move(easings));
}

testing::Matcher<glm::dvec3> IsAt(double x, double y, double z, double tolerance) {
  const auto numbers = [](const glm::dvec3& it) { return std::vector<double>{it.x, it.y, it.z}; };
  return testing::ResultOf(numbers, testing::Pointwise(testing::DoubleNear(tolerance), {x, y, z}));
}

double Gap(const WorldTransform& a, const WorldTransform& b) {
  double gap = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double distance = glm::distance(a.position + a.basis[axis], b.position + b.basis[axis]);
    gap = std::isnan(distance) ? HUGE_VAL : std::max(gap, distance);
  }
  return gap;
}

Bundle RandomBundle(std::mt19937& random) {
  Clip clip{.length = 1, .tracks_start_at_first_key = random() % 3 == 0};
  if (random() % 5 == 0) clip.settings.set_interpolation(v1::INTERPOLATION_STEP);
  for (const TrackTarget& target : {kRootMove, kRootTurn, kArmTurn}) {
    clip.tracks[target] = RandomTrack(random, WidthOf(target.channel));
  }
  if (random() % 2 == 0) {
    clip.layers.push_back({"fix"});
    clip.layers[0].tracks[kRootMove] = RandomTrack(random, kVectorWidth);
    clip.layers[0].tracks[kRootTurn] = RandomTrack(random, kRotationWidth);
  }
  clip.curves["Smile"] = RandomTrack(random, kCurveWidth);
  return {.skeleton = ArmSkeleton(), .clip = std::move(clip)};
}

void EditFixture::Keep(absl::StatusOr<Clip> edited) {
  bundle_.clip = Must(std::move(edited));
  Must(Validate(bundle_));
}

}  // namespace keyreel
