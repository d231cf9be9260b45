// Choosing among a document's nodes: one performer of a take, without its markers and cameras.
#pragma once

#include <string>
#include <vector>

#include "core/formats/document.h"

namespace keyreel {

// Applies the options `root` and `exclude`. What stays keeps its motion in the world, and a joint that was renamed
// because another had its name gets that back once the other is gone.
absl::Status KeepChosenNodes(const v1::ImportOptions& options, Document& document, Warnings& warnings);

struct FoundCharacter {
  // The joint that holds it and no other.
  std::string root;
  // Its namespace, if no other has the same, and otherwise its root's name.
  std::string name;
};

// Among the nodes that those options keep, each highest joint that is animated or skinned and has two levels of joints
// under it, in file order. Having none is an error.
absl::StatusOr<std::vector<FoundCharacter>> FindCharacters(const v1::ImportOptions& options, const Document& document);

}  // namespace keyreel
