// What a Collada <sampler> gives at any time.
#pragma once

#include <vector>

#include "core/convert/collada/file.h"
#include "core/convert/job.h"

namespace keyreel::convert::collada {

struct Curve {
  enum class Span { kStep, kLinear, kBezier };

  // In order. There may be none.
  std::vector<double> times;
  // One row for each time.
  Table values;
  // The span after each key.
  std::vector<Span> spans;
  // For each number of each key, its control point before and after it, as a time and a value from the key's own.
  // Empty if no span is a Bezier.
  std::vector<double> in_handles;
  std::vector<double> out_handles;

  // Writes values.width numbers. With `arriving`, gives the value just before any jump at `time`.
  void Evaluate(double time, bool arriving, double* result) const;
};

absl::StatusOr<Curve> ReadCurve(const File& file, Element sampler, Job& job);

}  // namespace keyreel::convert::collada
