#include "core/playback/segment_track.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/playback/travel.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::playback {
namespace {

constexpr size_t kMostMarkers = 65536;

struct Placed : TrackSegment {
  // On the track.
  double begin = 0;
  double end = 0;

  // How many of its loops have played by a time on the track.
  double PassesAt(double seconds) const {
    if (seconds >= end) return loops;
    return seconds <= begin ? 0 : (seconds - begin) / (end - begin) * loops;
  }
  double TrackTime(double passes) const { return std::lerp(begin, end, passes / loops); }
  // The clip's time when one loop is that far through, from 0 to 1.
  double ClipTime(double progress) const {
    return span.rate > 0 ? std::lerp(span.start, span.end, progress) : std::lerp(span.end, span.start, progress);
  }
};

// Part of one loop of a segment, or several whole loops.
struct Piece {
  const Placed& segment;
  // In the clip's time.
  double from;
  double to;
  uint64_t times;
  // Whether it plays up to a cut.
  bool reaches_cut;
  // On the track.
  double start;
  double stop;
};

// Calls `visit` with each piece of `segment` between two times on the track, in the order that they play.
template <typename Visit>
void VisitPieces(const Placed& segment, double from, double to, const Visit& visit) {
  const bool forwards = from <= to;
  const auto along = [&](double passes) { return forwards ? passes : segment.loops - passes; };
  // `first` and `last` count loops in the direction of play.
  const auto piece = [&](double first, double last) {
    const double pass = std::floor(first);
    const double reached = std::min(last - pass, 1.0);
    const auto time = [&](double progress) { return segment.ClipTime(forwards ? progress : 1 - progress); };
    visit(Piece{segment, time(first - pass), time(reached), static_cast<uint64_t>(std::ceil(last - pass)), reached == 1,
                segment.TrackTime(along(first)), segment.TrackTime(along(last))});
  };
  if (segment.begin == segment.end) return piece(0, segment.loops);
  const double first = along(segment.PassesAt(from));
  const double last = along(segment.PassesAt(to));
  const double whole_from = std::min(std::ceil(first), last);
  const double whole_to = std::max(std::floor(last), whole_from);
  if (first < whole_from) piece(first, whole_from);
  if (whole_from < whole_to) piece(whole_from, whole_to);
  if (whole_to < last) piece(whole_to, last);
}

class SegmentTrack final : public Sequence {
 public:
  SegmentTrack(std::vector<Placed> segments, std::vector<Event> events, Stage& stage)
      : stage_(stage),
        segments_(std::move(segments)),
        events_(std::make_shared<const EventList>(std::move(events), segments_.back().end)) {}

  double length() const override { return segments_.back().end; }
  v1::AdditiveType additive() const override { return segments_.front().sequence->additive(); }

  bool Drives(int joint) const override {
    return std::any_of(segments_.begin(), segments_.end(),
                       [&](const Placed& it) { return it.sequence->Drives(joint); });
  }

  std::vector<SyncMarker> Markers() const override {
    std::vector<SyncMarker> markers = MarkersAmong(events_.events(), length());
    for (const Placed& segment : segments_) {
      const SegmentSpan& span = segment.span;
      for (const SyncMarker& marker : segment.sequence->Markers()) {
        if (marker.time < span.start || marker.time > span.end || span.start == span.end) continue;
        if (markers.size() + segment.loops > kMostMarkers) return {};
        const double progress = (marker.time - span.start) / (span.end - span.start);
        for (uint32_t pass = 0; pass < segment.loops; ++pass) {
          markers.push_back({segment.TrackTime(pass + (span.rate > 0 ? progress : 1 - progress)), marker.name});
        }
      }
    }
    return markers;
  }

  void Evaluate(Moment moment, Form form, Frame& frame) override {
    const double reach = moment.seconds + (moment.arriving ? -kKeyTolerance : kKeyTolerance);
    const Placed& segment = *std::partition_point(segments_.begin(), segments_.end() - 1,
                                                  [&](const Placed& it) { return it.end <= reach; });
    if (segment.gap > 0 && reach < segment.begin) {
      return stage_.Clear(form == Form::kDifference && additive() != v1::ADDITIVE_TYPE_NONE, frame);
    }
    const double pass = std::min<double>(std::floor(segment.PassesAt(reach)), segment.loops - 1);
    const double seconds = segment.ClipTime(std::clamp(segment.PassesAt(moment.seconds) - pass, 0.0, 1.0));
    segment.sequence->Evaluate({seconds, seconds >= segment.span.end - kKeyTolerance}, form, frame);
  }

  RootMotion Travel(double from, double to) override {
    RootMotion motion;
    Walk(from, to, [&](const Piece& piece) {
      motion = Then(motion, Repeated(piece.segment.sequence->Travel(piece.from, piece.to), piece.times));
    });
    return motion;
  }

  void Fire(double from, double to, const Cue& cue) override {
    events_.Play(from, to, cue);
    if (std::exchange(entered_, true) && length() == 0) return;
    const auto fraction = [&](double seconds) { return from == to ? 0 : (seconds - from) / (to - from); };
    Walk(from, to, [&](const Piece& piece) {
      Sequence& sequence = *piece.segment.sequence;
      const Cue part = cue.Part(fraction(piece.start), fraction(piece.stop));
      if (open_ != nullptr && open_ != &sequence) open_->Leave(part);
      FireRepeatedly(piece.times, part, [&](const Cue& pass) {
        sequence.Fire(piece.from, piece.to, pass);
        if (piece.reaches_cut) sequence.Leave(pass.End());
      });
      open_ = piece.reaches_cut ? nullptr : &sequence;
    });
  }

  void Leave(const Cue& cue) override {
    entered_ = false;
    events_.Leave(cue);
    if (open_ != nullptr) std::exchange(open_, nullptr)->Leave(cue);
  }

 private:
  // A segment of no length plays when the track moves off it, or arrives at the end that it is on.
  template <typename Visit>
  void Walk(double from, double to, const Visit& visit) const {
    if (from == to && length() > 0) return;
    const auto [low, high] = std::minmax(from, to);
    const auto first = std::partition_point(segments_.begin(), segments_.end(),
                                            [low = low](const Placed& it) { return it.end < low; });
    const auto last =
        std::partition_point(first, segments_.end(), [high = high](const Placed& it) { return it.begin <= high; });
    const bool ends = to == 0 || to == length();
    for (ptrdiff_t count = 0; count < last - first; ++count) {
      const Placed& segment = from <= to ? first[count] : last[-1 - count];
      if (segment.begin < segment.end || segment.begin != to || ends) VisitPieces(segment, from, to, visit);
    }
  }

  Stage& stage_;
  std::vector<Placed> segments_;
  EventCursor events_;
  bool entered_ = false;
  // The sequence that it is in the middle of.
  Sequence* open_ = nullptr;
};

}  // namespace

std::vector<double> SegmentStarts(const std::vector<TrackSegment>& segments) {
  std::vector<double> starts;
  double end = 0;
  for (const TrackSegment& segment : segments) {
    starts.push_back(end + segment.gap - segment.crossfade);
    end = starts.back() + segment.span.length;
  }
  return starts;
}

std::unique_ptr<Sequence> NewSegmentTrack(std::vector<TrackSegment> segments, std::vector<Event> events, Stage& stage) {
  std::vector<Placed> placed;
  for (const double start : SegmentStarts(segments)) {
    TrackSegment& segment = segments[placed.size()];
    const double end = start + segment.span.length;
    placed.push_back({std::move(segment), start, end});
  }
  return std::make_unique<SegmentTrack>(std::move(placed), std::move(events), stage);
}

}  // namespace keyreel::playback
