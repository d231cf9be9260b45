#include "core/playback/montage_node.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/messages.h"
#include "core/platform/status.h"
#include "core/playback/travel.h"
#include "keyreel/model/limits.h"
#include "keyreel/playback/sampler.h"

namespace keyreel::playback {
namespace {

double Longest(const std::vector<std::unique_ptr<Sequence>>& slots) {
  double length = 0;
  for (const std::unique_ptr<Sequence>& slot : slots) length = std::max(length, slot->length());
  return length;
}

}  // namespace

MontageNode::MontageNode(CompositionPtr asset, std::vector<std::unique_ptr<Sequence>> slots,
                         const std::vector<double>& segment_starts, size_t shown)
    : Node(asset->settings()),
      asset_(std::move(asset)),
      slots_(std::move(slots)),
      shown_(shown),
      length_(Longest(slots_)),
      sections_(montage(), segment_starts, length_),
      events_(std::make_shared<const EventList>(FromMessages(asset_->events()), length_)) {}

void MontageNode::JumpTo(int section, double position) {
  section_ = section;
  position_ = position;
  jumped_ = true;
  parked_ = false;
}

void MontageNode::Play(double speed) {
  set_speed(Sane(speed, kMaxRate));
  sections_.RestoreLinks();
  JumpTo(forwards() ? 0 : static_cast<int>(sections_.size()) - 1, forwards() ? 0 : length_);
  playing_ = true;
  blending_out_ = interrupted_ = false;
  fade_.Start(1, montage().blend_in(), montage().blend_curve());
  if (on_play_) on_play_();
}

void MontageNode::Stop(std::optional<double> seconds) {
  if (!playing_) return;
  double duration = Sane(seconds.value_or(montage().blend_out()), kMaxSeconds);
  if (blending_out_) duration = std::min(duration, fade_.seconds_left());
  fade_.Start(0, duration, montage().blend_curve());
  blending_out_ = interrupted_ = jumped_ = true;
  playing_ = duration > 0;
}

void MontageNode::Seek(double seconds) {
  seconds = std::clamp(seconds, 0.0, length_);
  JumpTo(sections_.At(seconds), seconds);
  if (!blending_out_ || interrupted_) return;
  playing_ = true;
  blending_out_ = false;
  fade_ = Fade(1);
}

void MontageNode::ContinueFrom(const Node& earlier) {
  Seek(earlier.time());
  fade_ = Fade(1);
  const auto* montage = dynamic_cast<const MontageNode*>(&earlier);
  if (montage == nullptr) return;
  fade_ = montage->fade_;
  playing_ = montage->playing_;
  blending_out_ = montage->blending_out_;
  interrupted_ = montage->interrupted_;
}

absl::Status MontageNode::JumpToSection(absl::string_view section) {
  KEYREEL_ASSIGN_OR_RETURN(const int index, sections_.Find(section));
  JumpTo(index, forwards() ? sections_[index].start : sections_[index].end);
  return absl::OkStatus();
}

absl::Status MontageNode::SetNextSection(absl::string_view section, absl::string_view next) {
  KEYREEL_ASSIGN_OR_RETURN(const int from, sections_.Find(section));
  KEYREEL_ASSIGN_OR_RETURN(const int to, next.empty() ? Sections::kNone : sections_.Find(next));
  sections_.Link(from, to);
  return absl::OkStatus();
}

std::pair<double, double> MontageNode::PlanBlendOut() const {
  if (blending_out_ || !montage().auto_blend_out() || loop() || rate() == 0) return {HUGE_VAL, 0};
  const Sections::Span& span = sections_[section_];
  const double left =
      (std::abs((forwards() ? span.end : span.start) - position_) + sections_.LengthAfter(section_, forwards())) /
      std::abs(rate());
  const double trigger = montage().blend_out_trigger_time();
  const double duration = trigger < 0 ? std::min(montage().blend_out(), left) : montage().blend_out();
  return {std::max(left - (trigger < 0 ? duration : trigger), 0.0), duration};
}

Stride MontageNode::Advance(double seconds, const Cue& cue) {
  if (std::exchange(jumped_, false)) Leave(cue);
  if (!playing_) return {};
  float heaviest = weight();
  double faded = 0;
  if (const auto [wait, duration] = PlanBlendOut(); wait <= seconds + kRounding) {
    faded = std::min(wait, seconds);
    fade_.Advance(faded);
    heaviest = std::max(heaviest, weight());
    fade_.Start(0, duration, montage().blend_curve());
    blending_out_ = true;
  }
  const double fade_ends = faded + fade_.seconds_left();
  fade_.Advance(seconds - faded);
  playing_ = !blending_out_ || fade_.seconds_left() > 0;
  // A fade that ends with the montage must not cut off its last event by rounding.
  const double moving = playing_ ? seconds : fade_ends + (interrupted_ ? 0 : 2 * kRounding);
  Cue own = cue.Part(0, seconds > 0 ? moving / seconds : 0).Scaled(std::max(heaviest, weight()));
  own.muted |= interrupted_;
  Stride stride = Move(moving * std::abs(rate()), own);
  if (playing_) return stride;
  Leave(own.End());
  stride.finished_at = own.end;
  return stride;
}

RootMotion MontageNode::Travel(double from, double to) {
  Sequence& slot = *slots_[shown_];
  return slot.Travel(std::min(from, slot.length()), std::min(to, slot.length()));
}

void MontageNode::PlayTo(double position, const Cue& cue, Stride& stride) {
  if (parked_ && position == position_) return;
  parked_ = false;
  // An event where two sections meet is the later one's.
  const Sections::Span& span = sections_[section_];
  const double last = span.end < length_ ? std::nextafter(span.end, span.start) : span.end;
  events_.Play(std::min(position_, last), std::min(position, last), cue);
  for (const std::unique_ptr<Sequence>& slot : slots_) {
    const double from = std::min(position_, slot->length());
    const double to = std::min(position, slot->length());
    const double distance = position - position_;
    slot->Fire(from, to, distance == 0 ? cue : cue.Part((from - position_) / distance, (to - position_) / distance));
  }
  stride.root_motion = Then(stride.root_motion, Travel(position_, position));
  position_ = position;
}

bool MontageNode::FinishSection(const Cue& cue, Stride& stride) {
  const Sections::Span& span = sections_[section_];
  PlayTo(forwards() ? span.end : span.start, cue, stride);
  const int next = sections_.After(section_, forwards(), loop());
  if (next == Sections::kNone || (next == section_ && span.end - span.start <= kKeyTolerance)) {
    Leave(cue.End());
    parked_ = true;
    return false;
  }
  if (sections_.Linked(section_, forwards()) == Sections::kNone) ++stride.loops;
  const double entry = forwards() ? sections_[next].start : sections_[next].end;
  if (entry != position_) Leave(cue.End());
  if (next != section_) cue.log->Add(Change{.entered = sections_[next].name, .fraction = cue.end});
  section_ = next;
  position_ = entry;
  parked_ = false;
  return true;
}

void MontageNode::PlayCycles(uint64_t cycles, double cycle, const Cue& cue, Stride& stride) {
  Stride once;
  FireRepeatedly(cycles, cue, [&](const Cue& pass) {
    once = {};
    const int first = section_;
    double played = 0;
    do {
      const double before = std::exchange(played, played + sections_[section_].end - sections_[section_].start);
      FinishSection(pass.Part(before / cycle, played / cycle), once);
    } while (section_ != first);
  });
  stride.root_motion = Then(stride.root_motion, Repeated(once.root_motion, cycles));
  stride.loops += once.loops * cycles;
}

Stride MontageNode::Move(double distance, const Cue& cue) {
  Stride stride;
  double done = 0;
  const auto take = [&](double more) {
    const double before = std::exchange(done, std::min(done + more, distance));
    return distance == 0 ? cue : cue.Part(before / distance, done / distance);
  };
  for (size_t hops = 0;; ++hops) {
    // After more hops than there are sections, it is going round.
    if (hops == sections_.size() + 1) {
      const double cycle = sections_.CycleLength(section_, forwards(), loop());
      if (cycle <= kKeyTolerance) break;
      const double cycles = std::min(std::floor((distance - done) / cycle), kMostRepeats);
      PlayCycles(static_cast<uint64_t>(cycles), cycle, take(cycles * cycle), stride);
      done = std::max(done, distance - cycle);
    }
    const Sections::Span& span = sections_[section_];
    const double room = forwards() ? span.end - position_ : position_ - span.start;
    const double left = distance - done;
    if (distance == 0 || left < room - kRounding) {
      PlayTo(position_ + (forwards() ? left : -left), take(left), stride);
      break;
    }
    if (!FinishSection(take(room), stride) || hops > 3 * sections_.size()) break;
  }
  return stride;
}

void MontageNode::Leave(const Cue& cue) {
  events_.Leave(cue);
  for (const std::unique_ptr<Sequence>& slot : slots_) slot->Leave(cue);
}

void MontageNode::EvaluateSlot(size_t slot, Form form, Frame& frame) {
  const Sections::Span& span = sections_[section_];
  slots_[slot]->Evaluate({position_, position_ == span.end && span.start < span.end}, form, frame);
}

}  // namespace keyreel::playback
