// Small content for tests.
#pragma once

#include <string>
#include <vector>

#include "core/formats/document.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

// Throws if the keys are not valid.
TrackPtr MakeTrack(int width, std::vector<double> times, std::vector<float> values,
                   std::vector<v1::Easing> easings = {});

// Root, Arm and Hand in a chain, each 1 m above the last.
Skeleton ArmSkeleton();

// One textured triangle, skinned to Root and Arm, with the morph "Smile".
MeshPtr TriangleMesh();

// One second on ArmSkeleton, with no mesh: Root moves 1 m along X, and Arm turns by `degrees` about Z.
Bundle WaveBundle(float degrees = 90);

// Empty if the two hold the same, bit for bit, `complete` aside; otherwise what differs.
std::string Difference(const Bundle& a, const Bundle& b);

std::vector<std::string> JointNames(const Document& document);

}  // namespace keyreel
