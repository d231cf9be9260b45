// The largest content that Keyreel takes. A later release may raise these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace keyreel {

inline constexpr size_t kMaxJoints = 16384;
inline constexpr size_t kMaxSockets = 16384;
inline constexpr size_t kMaxCurves = 16384;
inline constexpr size_t kMaxEvents = 100000;
inline constexpr size_t kMaxKeyframes = 1000000;
inline constexpr size_t kMaxKeysPerTrack = size_t{1} << 22;
// Of each of a mesh's parts, skins, materials and images.
inline constexpr size_t kMaxMeshItems = 16384;
inline constexpr size_t kMaxKeyLayers = 256;

// Of each of a composition's segments, slots, sections, poses, nodes, parameters, states and transitions.
inline constexpr size_t kMaxCompositionItems = 4096;
inline constexpr size_t kMaxBlendSamples = 256;
inline constexpr uint32_t kMaxSegmentLoops = 100000;
// The different versions that one asset needs, and all its uses of them, counting those within others.
inline constexpr size_t kMaxDependencies = 4096;
inline constexpr uint64_t kMaxPlayedParts = 32768;
// Assets within assets.
inline constexpr int kMaxNesting = 16;
// Of a rate or rate scale, either side of zero.
inline constexpr double kMaxRate = 1e6;

// Of the name of a joint, curve, event or clip.
inline constexpr size_t kMaxNameBytes = 1024;
inline constexpr size_t kMaxAssetNameBytes = 512;

// Sizes are those of the decoded data.
inline constexpr uint64_t kMaxClipBytes = uint64_t{2} << 30;
inline constexpr uint64_t kMaxMeshBytes = uint64_t{1} << 30;
// Of one track, one part's geometry or one image.
inline constexpr uint64_t kMaxBlobBytes = uint64_t{256} << 20;
// Of everything else together: names, events, keyframe records and materials.
inline constexpr uint64_t kMaxManifestBytes = uint64_t{128} << 20;
// The same in one upload. It is lower so that a clip can always be fetched with a skeleton and a mesh from two others.
inline constexpr uint64_t kMaxUploadManifestBytes = uint64_t{32} << 20;

// Either side of zero: about 116 days.
inline constexpr double kMaxSeconds = 1e7;

}  // namespace keyreel
