#include "core/playback/blend_node.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/playback/frame_mixing.h"
#include "core/playback/travel.h"
#include "keyreel/playback/blend.h"

namespace keyreel::playback {

BlendNode::BlendNode(const v1::ClipSettings& settings, std::unique_ptr<Sequence> only)
    : Node(settings), in_step_(1, true) {
  heads_.emplace_back(std::move(only)).set_loop(loop());
  FindMarkers();
}

BlendNode::BlendNode(const v1::ClipSettings& settings, const v1::BlendSpace& space,
                     std::vector<std::unique_ptr<Sequence>> samples, Stage& stage)
    : Node(settings),
      in_step_(samples.size()),
      gathered_(samples.size()),
      weights_(space),
      events_from_(space.events_from()),
      stage_(&stage),
      sample_frame_(&stage.NewFrame()) {
  for (std::unique_ptr<Sequence>& sample : samples) heads_.emplace_back(std::move(sample)).set_loop(loop());
  if (space.marker_sync()) FindMarkers();
  for (const v1::BlendAxis& axis : space.axes()) AddInput(axis.name(), std::clamp(0.0, axis.min(), axis.max()));
  shares_ = weights_->At(inputs().front(), inputs().back());
  AlignAfterJump();
}

void BlendNode::FindMarkers() {
  for (Playhead& head : heads_) head.markers() = MarkerLine(head.sequence().Markers(), head.length());
  MarkerNames shared = marker_names();
  for (Playhead& head : heads_) shared = InCommon(shared, head.markers().Names());
  KeepMarkers(shared);
}

void BlendNode::KeepMarkers(const MarkerNames& names) {
  for (Playhead& head : heads_) head.markers().KeepOnly(names);
}

void BlendNode::SetInput(size_t index, double value) {
  if (value == input(index)) return;
  Node::SetInput(index, value);
  shares_ = weights_->At(inputs().front(), inputs().back());
  Align();
}

void BlendNode::set_loop(bool loop) {
  Node::set_loop(loop);
  for (Playhead& head : heads_) head.set_loop(loop);
}

void BlendNode::Align() {
  StartCell();
  for (const Share& share : shares_) {
    if (!in_step_[share.sample]) heads_[share.sample].Join(beat());
    in_step_[share.sample] = true;
  }
  const auto moves =
      std::find_if(shares_.begin(), shares_.end(), [&](const Share& share) { return !heads_[share.sample].still(); });
  leader_ = (moves == shares_.end() ? shares_.front() : *moves).sample;
}

void BlendNode::AlignAfterJump() {
  std::fill(in_step_.begin(), in_step_.end(), false);
  in_step_[leader_] = true;
  Align();
}

double BlendNode::length() const {
  double length = 0;
  double weight = 0;
  for (const Share& share : shares_) {
    length += share.weight * heads_[share.sample].length();
    weight += share.weight;
  }
  return length / weight;
}

double BlendNode::time() const {
  const Playhead& leader = heads_[leader_];
  return leader.still() || shares_.size() == 1 ? leader.time() : leader.time() / leader.length() * length();
}

bool BlendNode::finished() const {
  const Playhead& leader = heads_[leader_];
  return !loop() && (leader.still() || (rate() != 0 && leader.time() == (rate() > 0 ? leader.length() : 0)));
}

void BlendNode::Seek(double seconds) {
  Playhead& leader = heads_[leader_];
  leader.Seek(leader.still() || shares_.size() == 1 ? seconds : seconds / length() * leader.length());
  AlignAfterJump();
}

void BlendNode::Join(const Beat& leader) {
  heads_[leader_].Join(leader);
  AlignAfterJump();
}

Cue BlendNode::CueFor(const Share& share, const Cue& cue) const {
  Cue own = cue.Scaled(share.weight);
  own.muted |= events_from_ == v1::BLEND_EVENTS_NONE ||
               (events_from_ == v1::BLEND_EVENTS_HEAVIEST && share.sample != shares_.front().sample);
  return own;
}

template <typename Lead>
Stride BlendNode::Step(const Cue& cue, const Lead& lead) {
  const auto share_of = [&](int sample) {
    return std::find_if(shares_.begin(), shares_.end(), [&](const Share& share) { return share.sample == sample; });
  };
  for (int sample = 0; sample < static_cast<int>(heads_.size()); ++sample) {
    if (share_of(sample) != shares_.end()) continue;
    heads_[sample].Leave(cue);
    in_step_[sample] = false;
  }
  Stride stride = lead(heads_[leader_], CueFor(*share_of(leader_), cue));
  if (shares_.size() == 1) return stride;
  MotionSum motion;
  for (const Share& share : shares_) {
    const bool leads = share.sample == leader_;
    const Stride moved = leads ? stride : heads_[share.sample].Follow(stride.beat, CueFor(share, cue));
    gathered_[share.sample] = Then(gathered_[share.sample], moved.root_motion);
    motion.Add(gathered_[share.sample], share.weight);
  }
  const RootMotion mixed = motion.Total();
  stride.root_motion = Between(std::exchange(reported_, mixed), mixed);
  return stride;
}

bool BlendNode::MixesMotion() const {
  return shares_.size() > 1 && stage_->root_joint() != Joint::kNoParent && !heads_[leader_].still();
}

double BlendNode::Cells() const { return std::max(std::ceil(length() / kMixingCell), 1.0); }

void BlendNode::StartCell() {
  std::fill(gathered_.begin(), gathered_.end(), RootMotion());
  reported_ = {};
}

Stride BlendNode::Advance(double seconds, const Cue& cue) {
  const Playhead& leader = heads_[leader_];
  const double distance = seconds * rate() * (leader.still() || shares_.size() == 1 ? 1 : leader.length() / length());
  const auto move = [&](double from, double to) {
    return Step(cue.Part(from, to),
                [&](Playhead& head, const Cue& own) { return head.Move((to - from) * distance, own); });
  };
  if (!MixesMotion()) return move(0, 1);
  Stride stride;
  const double cell = leader.length() / Cells();
  CutAtGrid(leader.time() / cell, distance / cell, cue.share(), [&](double from, double to, bool ends_cell) {
    const Stride before = std::exchange(stride, move(from, to));
    stride.root_motion = Then(before.root_motion, stride.root_motion);
    stride.loops += before.loops;
    stride.finished_at = std::min(stride.finished_at, before.finished_at);
    stride.beat.cycles += before.beat.cycles;
    stride.beat.spans += before.beat.spans;
    if (ends_cell) StartCell();
  });
  return stride;
}

Stride BlendNode::Follow(const Beat& leader, const Cue& cue) {
  const Stride stride = Step(cue, [&](Playhead& head, const Cue& own) { return head.Follow(leader, own); });
  StartCell();
  return stride;
}

void BlendNode::Leave(const Cue& cue) {
  for (Playhead& head : heads_) head.Leave(cue);
}

void BlendNode::Evaluate(Form form, Frame& frame) {
  const auto evaluate = [&](const Share& share, Frame& into) {
    heads_[share.sample].sequence().Evaluate({heads_[share.sample].time()}, form, into);
  };
  if (shares_.size() == 1) return evaluate(shares_.front(), frame);
  ClearFrameSum(frame);
  for (const Share& share : shares_) {
    evaluate(share, *sample_frame_);
    AddWhole(*sample_frame_, share.weight, frame);
  }
  NormalizeRotations(frame.pose);
}

RootMotion BlendNode::MotionSinceStart() {
  if (shares_.size() == 1) return heads_[leader_].sequence().Travel(0, heads_[leader_].time());
  const Playhead& leader = heads_[leader_];
  absl::InlinedVector<double, 3> times;
  for (const Share& share : shares_)
    times.push_back(share.sample == leader_ ? 0 : heads_[share.sample].TimeJoined(leader.BeatOf(0, 0)));
  RootMotion total;
  CutAtGrid(0, MixesMotion() ? beat().phase * Cells() : 0, 1, [&](double from, double to, bool /*ends_cell*/) {
    const Beat led = leader.BeatOf(from * leader.time(), to * leader.time());
    MotionSum motion;
    for (size_t at = 0; at < shares_.size(); ++at) {
      const Playhead& head = heads_[shares_[at].sample];
      const double until = &head == &leader ? to * leader.time() : head.TimeFollowed(led, times[at]);
      motion.Add(head.Travel(std::exchange(times[at], until), until), shares_[at].weight);
    }
    total = Then(total, motion.Total());
  });
  return total;
}

}  // namespace keyreel::playback
