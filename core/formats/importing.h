// An import from end to end: reading on a rig, picking clips, the other options, and binding to a skeleton.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/formats/document.h"

namespace keyreel {

// What is imported, and how to get at what its options name.
struct ImportInput {
  // For messages. A file's path.
  std::string label;
  bool is_file = true;
  std::function<absl::StatusOr<Document>(const ReadOptions&)> read;
  // The skeleton and mesh of what the option `rig` or `skeleton` names.
  std::function<absl::StatusOr<Bundle>(const std::string& name)> character;
  // Leave out the clips that nobody wants, unless the options pick them.
  bool only_wanted = true;
};

struct Imported {
  // With only the clip that the options picked, if they picked one.
  Document document;
  // Each of the document's clips' place in the file.
  std::vector<size_t> indices;
  // Whether each one's name is its own, and finds it among the file's clips.
  std::vector<bool> found_by_name;
  // The document's mesh is that of the skeleton that it was bound to.
  bool mesh_is_borrowed = false;
};

// Whether the value of the option `rig` is a file or an ID, rather than a built-in rig or none.
bool NamesSource(const std::string& rig);

// One character of an input.
struct Performer {
  // A segment of a name, for storing it as NAME/that. Empty if the input is not split.
  std::string name;
  // Ready for Import.
  v1::ImportOptions options;
};

// With the option `split_characters`, each character in the input. Without it, the input as a whole, which is not read.
absl::StatusOr<std::vector<Performer>> FindPerformers(const ImportInput& input, const v1::ImportOptions& options);

// `options` must be valid, and leave `split_characters` to FindPerformers. Errors, warnings and notes name the input.
absl::StatusOr<Imported> Import(const ImportInput& input, const v1::ImportOptions& options, Warnings& warnings,
                                std::vector<std::string>& notes);

// Makes `options` pick the clip at `index` again, if it had to be picked. That is by name if it can be, so that a
// reimport finds it after the file is reordered.
void RecordPick(const Imported& imported, size_t index, v1::ImportOptions& options);

// The curves that were left out of the clip at `index` on purpose, and so are not to be inherited.
std::vector<std::string> RemovedCurves(const Imported& imported, size_t index);

}  // namespace keyreel
