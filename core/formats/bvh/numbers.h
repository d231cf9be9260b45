// Numbers as BVH text, whatever the locale.
#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace keyreel::bvh {

// Takes a sign, an exponent and a decimal point or comma. Gives nothing unless all of `word` is a finite number.
std::optional<double> ParseNumber(absl::string_view word);

// These write no exponent, which some readers refuse.

// Writes `metres` in units of `unit` metres, with enough digits to read back as the same float.
void AppendLength(float metres, double unit, std::string& out);
// Rounds to a millionth of a degree, which is finer than a quaternion of floats.
void AppendAngle(double degrees, std::string& out);
// With enough digits to read back as the same double.
void AppendSeconds(double seconds, std::string& out);

}  // namespace keyreel::bvh
