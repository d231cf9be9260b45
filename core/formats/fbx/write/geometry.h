// Meshes, with their skins and blend shapes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/formats/fbx/write/layout.h"
#include "core/formats/fbx/write/objects.h"

namespace keyreel::fbx_writer {

// A blend shape at its full weight.
inline constexpr double kPercent = 100;

// The blend-shape channels that each curve drives, by the curve's name.
using MorphChannels = std::map<std::string, std::vector<Id>>;

// Writes layout.objects and their materials. `models` has an ID for each of layout.nodes.
MorphChannels WriteGeometry(const v1::Mesh& mesh, const Layout& layout, const std::vector<Id>& models,
                            Objects& objects);

}  // namespace keyreel::fbx_writer
