// What one take animates.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/formats/fbx/read/fit.h"

namespace keyreel::fbx_in {

// A layer's say in a property, which may have more parts than a Contribution.
struct Binding {
  const Layer* layer = nullptr;
  // A curve, or else a value, or else neither.
  struct Part {
    const Curve* curve = nullptr;
    std::optional<double> still;
  };
  std::array<Part, 4> parts;
  // As own_properties.h describes them, or empty.
  absl::string_view curve_name;
  absl::string_view curve_kind;
};

struct Take {
  std::string name;
  Timeline timeline;
  // Whether it has any key at all.
  bool has_keys = false;
  // By object and property, from the bottom layer up.
  absl::flat_hash_map<std::pair<const Object*, absl::string_view>, std::vector<Binding>> bindings;
  // The keys of `bindings`, in file order.
  std::vector<std::pair<const Object*, absl::string_view>> targets;
  // What the bindings point to.
  std::deque<Layer> layers;
  std::deque<Curve> curves;

  // A property of three numbers. The result points into this take.
  LayeredValue Vector(const Object& object, absl::string_view property, const glm::dvec3& still) const;
  // One part of a property, as the result's x.
  LayeredValue Scalar(const Object& object, absl::string_view property, int part, double still) const;
};

// `timeline` gives the file's second and rate. `range` is the import option. For a range of frames, the take covers
// both its exported range and its keys, from a whole frame, and the caller cuts it.
absl::Status ReadTake(Objects& objects, const Object& stack, const Timeline& timeline, absl::string_view range,
                      Take& take);

}  // namespace keyreel::fbx_in
