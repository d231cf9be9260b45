// A montage: slots on one clock, played section by section, between a blend in and a blend out.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/playback/fade.h"
#include "core/playback/node.h"
#include "core/playback/sections.h"

namespace keyreel::playback {

// It starts stopped.
class MontageNode final : public Node, public MontageControl {
 public:
  // `slots` are the montage's, and `segment_starts` says when each segment of the first begins. Evaluate and root
  // motion are those of slot `shown`.
  MontageNode(CompositionPtr asset, std::vector<std::unique_ptr<Sequence>> slots,
              const std::vector<double>& segment_starts, size_t shown);

  v1::AdditiveType additive() const override { return slots_[shown_]->additive(); }
  double length() const override { return length_; }
  double time() const override { return position_; }
  bool finished() const override { return !playing_; }
  void Restart() override { Play(speed()); }
  void Seek(double seconds) override;
  void ContinueFrom(const Node& earlier) override;
  Stride Advance(double seconds, const Cue& cue) override;
  void Leave(const Cue& cue) override;
  void Evaluate(Form form, Frame& frame) override { EvaluateSlot(shown_, form, frame); }
  RootMotion MotionSinceStart() override { return Travel(0, position_); }

  void Play(double speed) override;
  void Stop(std::optional<double> seconds) override;
  absl::Status JumpToSection(absl::string_view section) override;
  absl::Status SetNextSection(absl::string_view section, absl::string_view next) override;
  bool playing() const override { return playing_; }
  float weight() const override { return static_cast<float>(fade_.value()); }
  double position() const override { return position_; }
  absl::string_view section() const override { return sections_[section_].name; }
  absl::string_view group() const override { return montage().group(); }
  double blend_in() const override { return montage().blend_in(); }

  const v1::Montage& montage() const { return asset_->montage(); }
  const Sequence& slot(size_t index) const { return *slots_[index]; }
  void EvaluateSlot(size_t slot, Form form, Frame& frame);
  // `started` is called by each Play.
  void set_on_play(std::function<void()> started) { on_play_ = std::move(started); }

 private:
  bool forwards() const { return rate() >= 0; }
  RootMotion Travel(double from, double to);
  void JumpTo(int section, double position);
  // The seconds until the blend out should begin, which is infinite if that is not in sight, and its duration.
  std::pair<double, double> PlanBlendOut() const;
  Stride Move(double distance, const Cue& cue);
  void PlayTo(double position, const Cue& cue, Stride& stride);
  // Plays to the end of the section, and says whether there was another to enter.
  bool FinishSection(const Cue& cue, Stride& stride);
  void PlayCycles(uint64_t cycles, double cycle, const Cue& cue, Stride& stride);

  CompositionPtr asset_;
  std::vector<std::unique_ptr<Sequence>> slots_;
  size_t shown_;
  double length_;
  Sections sections_;
  EventCursor events_;
  std::function<void()> on_play_;

  int section_ = 0;
  double position_ = 0;
  Fade fade_;
  bool playing_ = false;
  bool blending_out_ = false;
  // It was stopped before its time, so it fires no more events.
  bool interrupted_ = false;
  // As in Playhead.
  bool jumped_ = false;
  bool parked_ = false;
};

}  // namespace keyreel::playback
