#include "core/convert/collada/bake.h"

#include <algorithm>

#include "core/convert/timeline.h"
#include "core/model/text.h"
#include "core/playback/rotation.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert::collada {
namespace {

constexpr double kMetres = 2e-5;
constexpr double kRadians = 5e-5;
constexpr double kScale = 5e-5;
constexpr double kFloatRounding = 1e-6;
constexpr double kShortestSpan = 2e-4;
// A rotation key goes the shorter way, so longer turns need keys between.
constexpr double kWidestDegrees = 120;

struct Sample {
  double time;
  Transform pose;
  // Of each rotate step.
  std::vector<double> degrees;
};

class Baker {
 public:
  Baker(std::vector<Step> steps, absl::Span<const Driver> drivers, double unit, int64_t& work_left)
      : steps_(std::move(steps)), drivers_(drivers), unit_(unit), work_left_(work_left) {
    // Blending a matrix's numbers would shrink the node as it turns. Exporters mean these as poses to pass between.
    poses_only_ = std::all_of(drivers.begin(), drivers.end(),
                              [&](const Driver& driver) { return steps_[driver.step].kind == Step::Kind::kMatrix; });
  }

  absl::StatusOr<Baked> Run(double length) && {
    const std::vector<double> times = KeyTimesWithin(length);
    Sample from = At(times.front());
    KEYREEL_RETURN_IF_ERROR(Afford(0));
    for (size_t key = 1; key < times.size(); ++key) {
      KEYREEL_RETURN_IF_ERROR(Afford(0));
      Sample to = At(times[key]);
      const Sample arrival = At(times[key], true);
      if (arrival.pose == to.pose) {
        KEYREEL_RETURN_IF_ERROR(AddSpan(from, to));
      } else if (to.time - from.time < 2 * kJumpSeconds || (arrival.pose == from.pose && IsStraight(from, arrival))) {
        Add(from, v1::EASING_STEP);
      } else {
        const Sample last = At(to.time - kJumpSeconds);
        KEYREEL_RETURN_IF_ERROR(AddSpan(from, last));
        Add(last, v1::EASING_STEP);
      }
      from = std::move(to);
    }
    Add(from, result_.easings.empty() ? v1::EASING_LINEAR : result_.easings.back());
    return std::move(result_);
  }

 private:
  std::vector<double> KeyTimesWithin(double length) const {
    std::vector<double> times;
    for (const Driver& driver : drivers_) {
      for (const double time : driver.curve->times) times.push_back(std::clamp(time, 0.0, length));
    }
    std::sort(times.begin(), times.end());
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
  }

  // Splitting a matrix is as much work as a few steps.
  int64_t Cost() const { return 4 + std::ssize(steps_) + std::ssize(drivers_); }

  // Fails unless there is work left for so many more poses.
  absl::Status Afford(double poses) const {
    if (poses * static_cast<double>(Cost()) <= static_cast<double>(work_left_)) return absl::OkStatus();
    return Invalid("it would need far more keys than a file of its size can hold. Bake the animation, or export ",
                   "fewer or shorter clips.");
  }

  // The fewest spans that its turns alone need.
  static double Spans(const Sample& from, const Sample& to) {
    double degrees = 0;
    for (size_t at = 0; at < from.degrees.size(); ++at) {
      degrees = std::max(degrees, std::abs(to.degrees[at] - from.degrees[at]));
    }
    return std::min(degrees / kWidestDegrees, (to.time - from.time) / kShortestSpan);
  }

  Sample At(double time, bool arriving = false) {
    work_left_ -= Cost();
    for (const Driver& driver : drivers_) {
      driver.curve->Evaluate(time, arriving, &steps_[driver.step].numbers[driver.first_number]);
    }
    bool sheared = false;
    Sample sample{time, Compose(steps_, poses_only_ && !IsOnKey(time) ? sheared : result_.sheared)};
    for (const Step& step : steps_) {
      if (step.kind == Step::Kind::kRotate) sample.degrees.push_back(step.numbers[3]);
    }
    return sample;
  }

  bool IsOnKey(double time) const {
    const std::vector<double>& times = drivers_.front().curve->times;
    return std::binary_search(times.begin(), times.end(), time);
  }

  bool IsStraight(const Sample& from, const Sample& to) {
    if (poses_only_ || to.time - from.time < kShortestSpan) return true;
    if (Spans(from, to) > 1) return false;
    const auto near = [](const glm::dvec3& a, const glm::dvec3& b, double share, const glm::dvec3& wanted,
                         double most) {
      return glm::distance(glm::mix(a, b, share), wanted) <= most + kFloatRounding * glm::length(wanted);
    };
    for (const double share : {0.5, 0.21, 0.79}) {
      const Transform wanted = At(std::lerp(from.time, to.time, share)).pose;
      const glm::dquat turned = Slerp(Unit(from.pose.rotation), Unit(to.pose.rotation), share);
      if (!near(from.pose.translation, to.pose.translation, share, wanted.translation, kMetres / unit_) ||
          !near(from.pose.scale, to.pose.scale, share, wanted.scale, kScale) ||
          AngleBetween(turned, Unit(wanted.rotation)) > kRadians) {
        return false;
      }
    }
    return true;
  }

  // Adds every key but the one at its end. Halving reaches the shortest span within forty levels.
  absl::Status AddSpan(const Sample& from, const Sample& to) {
    if (IsStraight(from, to)) {
      Add(from, v1::EASING_LINEAR);
      return CheckCount(result_.times.size(), kMaxKeysPerTrack, "or more keys in one track");
    }
    KEYREEL_RETURN_IF_ERROR(Afford(Spans(from, to)));
    const Sample middle = At((from.time + to.time) / 2);
    KEYREEL_RETURN_IF_ERROR(AddSpan(from, middle));
    return AddSpan(middle, to);
  }

  void Add(const Sample& sample, v1::Easing easing) {
    Transform pose = sample.pose;
    if (!result_.poses.empty() && glm::dot(pose.rotation, result_.poses.back().rotation) < 0)
      pose.rotation = -pose.rotation;
    result_.times.push_back(sample.time);
    result_.poses.push_back(pose);
    result_.easings.push_back(easing);
  }

  std::vector<Step> steps_;
  absl::Span<const Driver> drivers_;
  double unit_;
  int64_t& work_left_;
  bool poses_only_;
  Baked result_;
};

}  // namespace

absl::StatusOr<Baked> Bake(std::vector<Step> steps, absl::Span<const Driver> drivers, double length, double unit,
                           int64_t& work_left) {
  return Baker(std::move(steps), drivers, unit, work_left).Run(length);
}

}  // namespace keyreel::convert::collada
