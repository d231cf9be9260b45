#include "core/playback/fading_track.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/playback/frame_mixing.h"
#include "core/playback/travel.h"
#include "keyreel/playback/blend.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::playback {
namespace {

struct Part {
  // One segment, with its loops, from time 0.
  std::unique_ptr<Sequence> sequence;
  double begin = 0;
  double crossfade = 0;
  bool open = false;

  double end() const { return begin + sequence->length(); }
  double Own(double seconds) const { return std::clamp(seconds - begin, 0.0, sequence->length()); }
  // Against the part before it.
  double Weight(double seconds) const {
    return crossfade > 0 ? std::clamp((seconds - begin) / crossfade, 0.0, 1.0) : 1;
  }
};

class FadingTrack final : public Sequence {
 public:
  FadingTrack(std::vector<Part> parts, double length, Stage& stage)
      : parts_(std::move(parts)), length_(std::max(length, parts_.back().end())), scratch_(stage.NewFrame()) {}

  double length() const override { return length_; }
  v1::AdditiveType additive() const override { return v1::ADDITIVE_TYPE_NONE; }
  std::vector<SyncMarker> Markers() const override { return {}; }

  bool Drives(int joint) const override {
    return std::any_of(parts_.begin(), parts_.end(), [&](const Part& it) { return it.sequence->Drives(joint); });
  }

  void Evaluate(Moment moment, Form form, Frame& frame) override {
    const size_t last = LastBegun(moment.seconds + (moment.arriving ? -kKeyTolerance : kKeyTolerance));
    const auto evaluate = [&](const Part& part, Frame& into) {
      part.sequence->Evaluate({part.Own(moment.seconds), moment.arriving && moment.seconds > part.begin}, form, into);
    };
    const auto weight = static_cast<float>(parts_[last].Weight(moment.seconds));
    if (weight == 1 || last == 0) return evaluate(parts_[last], frame);
    ClearFrameSum(frame);
    evaluate(parts_[last - 1], scratch_);
    AddWhole(scratch_, 1 - weight, frame);
    evaluate(parts_[last], scratch_);
    AddWhole(scratch_, weight, frame);
    NormalizeRotations(frame.pose);
  }

  RootMotion Travel(double from, double to) override {
    if (to < from) return Between(Travel(to, from), {});
    RootMotion motion;
    for (size_t index = LastBegun(from); index < parts_.size() && parts_[index].begin < to; ++index) {
      const Part& part = parts_[index];
      const double faded = part.begin + part.crossfade;
      if (index > 0 && from < faded)
        motion = Then(motion, Fade(index, std::max(from, part.begin), std::min(to, faded)));
      const double start = std::max(from, faded);
      const double stop = index + 1 < parts_.size() ? std::min(to, parts_[index + 1].begin) : to;
      if (start < stop) motion = Then(motion, part.sequence->Travel(part.Own(start), part.Own(stop)));
    }
    return motion;
  }

  void Fire(double from, double to, const Cue& cue) override {
    const auto fraction = [&](double seconds) { return from == to ? 0 : (seconds - from) / (to - from); };
    for (size_t count = 0; count < parts_.size(); ++count) {
      const size_t index = from <= to ? count : parts_.size() - 1 - count;
      Part& part = parts_[index];
      const double start = part.Own(from);
      const double stop = part.Own(to);
      const Cue own = cue.Part(fraction(part.begin + start), fraction(part.begin + stop));
      if (start != stop) {
        const double middle = part.begin + std::midpoint(start, stop);
        const bool overlapped = index + 1 < parts_.size() && middle > parts_[index + 1].begin;
        const double weight = overlapped ? 1 - parts_[index + 1].Weight(middle) : part.Weight(middle);
        part.sequence->Fire(start, stop, own.Scaled(static_cast<float>(weight)));
        part.open = true;
      }
      if (part.open && from != to && (to <= part.begin || to >= part.end())) {
        part.sequence->Leave(own.End());
        part.open = false;
      }
    }
  }

  void Leave(const Cue& cue) override {
    for (Part& part : parts_) {
      if (std::exchange(part.open, false)) part.sequence->Leave(cue);
    }
  }

 private:
  // Or the first, if none has.
  size_t LastBegun(double seconds) const {
    return std::partition_point(parts_.begin() + 1, parts_.end(), [&](const Part& it) { return it.begin <= seconds; }) -
           parts_.begin() - 1;
  }

  // Forwards, within the crossfade into the part at `index`.
  RootMotion Fade(size_t index, double from, double to) const {
    const Part& out = parts_[index - 1];
    const Part& in = parts_[index];
    const int pieces = static_cast<int>(std::clamp<double>(std::ceil((to - from) / kMixingCell), 1, kMostPieces));
    RootMotion motion;
    for (int piece = 0; piece < pieces; ++piece) {
      const double start = std::lerp(from, to, static_cast<double>(piece) / pieces);
      const double stop = std::lerp(from, to, static_cast<double>(piece + 1) / pieces);
      motion =
          Then(motion, Mixed(out.sequence->Travel(out.Own(start), out.Own(stop)),
                             in.sequence->Travel(in.Own(start), in.Own(stop)), in.Weight(std::midpoint(start, stop))));
    }
    return motion;
  }

  std::vector<Part> parts_;
  double length_;
  Frame& scratch_;
};

}  // namespace

std::unique_ptr<Sequence> NewFadingTrack(std::vector<TrackSegment> segments, double length, Stage& stage) {
  std::vector<Part> parts;
  for (const double start : SegmentStarts(segments)) {
    TrackSegment& segment = segments[parts.size()];
    std::vector<TrackSegment> alone;
    alone.push_back({std::move(segment.sequence), segment.span, segment.loops});
    parts.push_back({NewSegmentTrack(std::move(alone), {}, stage), start, segment.crossfade});
  }
  return std::make_unique<FadingTrack>(std::move(parts), length, stage);
}

}  // namespace keyreel::playback
