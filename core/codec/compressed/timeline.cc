#include "core/codec/compressed/timeline.h"

namespace keyreel {

double Timeline::FrameTime(uint32_t frame) const {
  if (frame + 1 == frames) return frame == 0 ? 0 : length;
  return rate ? rate->Seconds(frame) : length * frame / (frames - 1);
}

std::vector<double> Timeline::Times() const {
  std::vector<double> times;
  times.reserve(samples());
  for (uint32_t frame = 0; frame < frames; ++frame) times.push_back(FrameTime(frame));
  times.insert(times.end(), extras.begin(), extras.end());
  std::inplace_merge(times.begin(), times.begin() + frames, times.end());
  return times;
}

SampleFinder::SampleFinder(const Timeline& timeline)
    : extras_(timeline.extras.data()),
      extra_count_(static_cast<uint32_t>(timeline.extras.size())),
      last_frame_(timeline.frames - 1),
      stepped_(timeline.stepped) {
  if (last_frame_ == 0) return;
  length_ = timeline.length;
  period_ = timeline.rate ? timeline.rate->Seconds(1) : length_ / last_frame_;
  per_second_ = timeline.rate ? timeline.rate->PerSecond() : last_frame_ / length_;
}

}  // namespace keyreel
