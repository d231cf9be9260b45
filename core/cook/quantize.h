// From sampled numbers to whole ones.
#pragma once

#include <optional>

#include "core/codec/compressed/lattice.h"
#include "core/cook/frames.h"
#include "core/cook/joint_fit.h"
#include "core/cook/steps.h"

namespace keyreel {

// Fills in the joints' origins, axes, steps and channels, refining `steps` until every pose is within them to first
// order. False if no steps are fine enough.
bool QuantizePoses(const Skeleton& skeleton, const Frames& frames, const ClipFit& fit, float shell, Steps& steps,
                   Lattice& lattice);

// The smallest error that QuantizeCurves can keep to. It is often 0.
double SmallestCurveError(const Frames& frames);

// Fills in the curves' origins, steps and channels. The head has their names already.
void QuantizeCurves(const Frames& frames, double max_error, Lattice& lattice);

}  // namespace keyreel
