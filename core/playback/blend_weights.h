// How much of each sample a point in a blend space takes.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include <glm/glm.hpp>

#include "absl/container/inlined_vector.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel::playback {

struct Share {
  int sample = 0;
  float weight = 1;
};

// One to three, heaviest first, that total 1.
using Shares = absl::InlinedVector<Share, 3>;

class BlendWeights {
 public:
  // `space` must be valid, and is not kept.
  explicit BlendWeights(const v1::BlendSpace& space);

  // Does not allocate. `y` is ignored with one axis.
  Shares At(double x, double y) const;

  // The samples at the corners of each. There are none if the samples are in a line.
  const std::vector<std::array<int, 3>>& triangles() const { return triangles_; }

 private:
  struct Axis {
    double min = 0;
    double range = 1;
    bool wrap = false;

    double Normalized(double value) const;
  };

  using Edge = std::pair<int, int>;

  void Triangulate();
  std::vector<int> CellLeftOf(Edge edge) const;
  void JoinInLine();

  std::array<Axis, 2> axes_;
  bool flat_;
  // With each axis from 0 to 1.
  std::vector<glm::dvec2> points_;
  // Anticlockwise.
  std::vector<std::array<int, 3>> triangles_;
  // The outline of the triangles or, if there are none, the neighbours along the samples' line.
  std::vector<Edge> edges_;
};

}  // namespace keyreel::playback
