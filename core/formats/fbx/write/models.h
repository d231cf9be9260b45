// Nodes, which FBX calls Models.
#pragma once

#include <vector>

#include <glm/vec3.hpp>

#include "core/formats/fbx/write/layout.h"
#include "core/formats/fbx/write/objects.h"

namespace keyreel::fbx_writer {

// The property of a Model that holds a channel, such as "Lcl Rotation".
const char* PropertyOf(v1::Channel channel);

// That property's value for a joint at rest: centimetres, XYZ Euler degrees or factors.
glm::dvec3 RestValue(const Joint& joint, v1::Channel channel);

// Writes the hierarchy and its bind pose, and gives each node's ID.
std::vector<Id> WriteModels(const Layout& layout, Objects& objects);

}  // namespace keyreel::fbx_writer
