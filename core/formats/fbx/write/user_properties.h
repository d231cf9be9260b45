// Clips' attributes and curves as the user properties of nodes.
#pragma once

#include <vector>

#include "core/formats/fbx/write/layout.h"
#include "core/formats/fbx/write/records.h"

namespace keyreel::fbx_writer {

// Fills each node's properties, and layout.curve_properties. The nodes and objects must be in place.
void PlaceUserProperties(const std::vector<Clip>& clips, Layout& layout, Warnings& warnings);

// Writes one entry of a node's Properties70.
void WriteUserProperty(const UserProperty& property, Records& records);

}  // namespace keyreel::fbx_writer
