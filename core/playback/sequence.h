// What plays along one line of time, with no inputs: a clip, a composite, or a slot of a montage.
#pragma once

#include <cstdint>
#include <vector>

#include "core/playback/event_cursor.h"
#include "core/playback/marker_line.h"
#include "keyreel/playback/player.h"

namespace keyreel::playback {

// What an additive gives. Anything else gives the same either way.
enum class Form : uint8_t { kDifference, kAbsolute };

struct Moment {
  double seconds = 0;
  // At a cut, it means the end of what came before, and not the start of what follows.
  bool arriving = false;
};

// Times are from 0 to length(), and a range may run backwards. Only its events have any state.
class Sequence {
 public:
  virtual ~Sequence() = default;

  virtual double length() const = 0;
  virtual v1::AdditiveType additive() const = 0;
  // Whether any of its clips has a track on that joint of the stage.
  virtual bool Drives(int joint) const = 0;
  // In no order. It gives up, with none, on more than could be of use.
  virtual std::vector<SyncMarker> Markers() const = 0;

  virtual void Evaluate(Moment moment, Form form, Frame& frame) = 0;
  virtual RootMotion Travel(double from, double to) = 0;
  // As EventCursor's Play and Leave.
  virtual void Fire(double from, double to, const Cue& cue) = 0;
  virtual void Leave(const Cue& cue) = 0;
};

}  // namespace keyreel::playback
