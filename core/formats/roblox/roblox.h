// Roblox models and places, as docs/formats/roblox.md describes them.
#pragma once

#include "core/formats/document.h"

namespace keyreel {

// Reads the binary or the XML form, whichever the bytes are. Where the clips are for different rigs, the one that
// `options.import` picks decides the skeleton.
absl::StatusOr<Document> ReadRoblox(const ByteSource& bytes, const std::filesystem::path& path,
                                    const ReadOptions& options, Warnings& warnings);

// Each writes one KeyframeSequence for each clip, and no rig.
absl::Status WriteRbxm(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);
absl::Status WriteRbxmx(const Document& document, const WriteOptions& options, ByteSink& sink, Warnings& warnings);

// R6 or R15, by that name in any case, and with `mesh` its blocky body.
absl::StatusOr<Bundle> BuiltInCharacter(const std::string& name, bool mesh);

// Whether it has a rest pose, and starts with a HumanoidRootPart at the origin.
bool IsRobloxRig(const Skeleton& skeleton);

// Whether a valid document is on the Roblox rig `rig` but for what other tools do to a skeleton, and has no mesh but a
// blocky body, so that ApplyRig would lose nothing that anyone made.
bool IsEditOf(const Document& document, const Skeleton& rig);

// Whether it may be a Roblox clip that has been through another tool, and none of the options that it was read with
// says where it belongs. Only then is it worth fetching a rig for ReturnToRig.
bool MayBeReturning(const Bundle& bundle, const v1::ImportOptions& options);

// Puts a valid clip that is an edit of one on the Roblox rig `rig` back on that rig, and leaves anything else alone.
absl::Status ReturnToRig(const Skeleton& rig, Bundle& bundle, Warnings& warnings);

// Puts a valid document that ReadRoblox did not make on the rig that `options` names, if any, by joint name. It sees
// through the nodes, leaf bones and bone axes that other tools add. A skin tells it that the document's rest pose is
// no posed frame, so the document should have been read with its mesh; it leaves with the rig's, if `options.mesh`.
absl::Status ApplyRig(const ReadOptions& options, Document& document, Warnings& warnings);

}  // namespace keyreel
