// One playing of an asset of any type. Player describes each function.
#pragma once

#include <string>
#include <vector>

#include "core/playback/playhead.h"
#include "core/playback/sequence.h"

namespace keyreel::playback {

class Node {
 public:
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  const std::vector<std::string>& input_names() const { return input_names_; }
  double input(size_t index) const { return inputs_[index]; }
  virtual void SetInput(size_t index, double value) { inputs_[index] = value; }

  bool loop() const { return loop_; }
  virtual void set_loop(bool loop) { loop_ = loop; }
  double speed() const { return speed_; }
  void set_speed(double speed) { speed_ = speed; }
  // Its own seconds in one of the caller's.
  double rate() const { return speed_ * rate_scale_; }

  virtual v1::AdditiveType additive() const = 0;
  virtual double length() const { return 0; }
  virtual bool endless() const { return false; }
  virtual double time() const = 0;
  virtual bool finished() const { return false; }

  virtual void Restart() = 0;
  virtual void Seek(double seconds) = 0;
  // `earlier` may be of any kind.
  virtual void ContinueFrom(const Node& earlier) { Seek(earlier.time()); }
  // `seconds` is not negative.
  virtual Stride Advance(double seconds, const Cue& cue) = 0;
  virtual void Leave(const Cue& /*cue*/) {}
  virtual void Evaluate(Form form, Frame& frame) = 0;
  virtual RootMotion MotionSinceStart() { return {}; }

 protected:
  explicit Node(const v1::ClipSettings& settings) : loop_(settings.loop()), rate_scale_(settings.rate_scale()) {}

  void AddInput(const std::string& name, double value) {
    input_names_.push_back(name);
    inputs_.push_back(value);
  }
  absl::Span<const double> inputs() const { return inputs_; }

 private:
  std::vector<std::string> input_names_;
  std::vector<double> inputs_;
  bool loop_;
  double rate_scale_;
  double speed_ = 1;
};

}  // namespace keyreel::playback
