// Small Roblox files, written as text, and ways to look at what comes of them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/formats/roblox/instance.h"
#include "core/formats/roblox/roblox.h"
#include "keyreel/playback/world.h"

namespace keyreel::models {

using Rows = std::array<double, 9>;
inline constexpr Rows kUpright = {1, 0, 0, 0, 1, 0, 0, 0, 1};
// A quarter turn about Z, which takes X to Y.
inline constexpr Rows kQuarterZ = {0, -1, 0, 1, 0, 0, 0, 0, 1};

// Its referent is its name.
std::string Item(const std::string& kind, const std::string& name, const std::string& properties = "",
                 const std::string& children = "");
std::string Field(const std::string& type, const std::string& name, const std::string& text);
std::string CFrameField(const std::string& name, const glm::dvec3& studs, const Rows& rows = kUpright);
std::string EasingFields(int style, int direction);
std::string PoseItem(const std::string& name, const glm::dvec3& studs = {0, 0, 0}, const std::string& children = "",
                     const std::string& properties = "", const Rows& rows = kUpright);
// A Pose of weight 0.
std::string Holder(const std::string& name, const std::string& children);
std::string KeyframeItem(double time, const std::string& children, const std::string& name = "Keyframe");
std::string Sequence(const std::string& children, const std::string& name = "Clip", const std::string& properties = "");
std::string File(const std::string& items);

ReadOptions WithRig(const std::string& rig);
absl::StatusOr<Document> Read(const std::string& bytes, const ReadOptions& options = {}, Warnings* warnings = nullptr);
std::string Write(Writer writer, const Document& document, Warnings* warnings = nullptr);

// With the first clip at `time`.
WorldTransform WorldOf(const Document& document, const std::string& joint, double time);
// How far the joint then is from a place given in studs, in studs.
double StudsFrom(const Document& document, const std::string& joint, double time, const glm::dvec3& studs);

std::vector<roblox::Instance> Instances(const std::string& bytes);
// Empty if the clips in two files have the same instances in the same order, but for Keyframes being sorted by time,
// with the same properties and CFrames within 1e-4. Otherwise it names the first difference.
std::string TreeDifference(const std::string& wanted, const std::string& got);

}  // namespace keyreel::models
