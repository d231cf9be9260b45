// What every reader gives and every writer takes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/platform/bytes.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel {

// The contents of one file.
struct Document {
  Skeleton skeleton;
  // May be null.
  MeshPtr mesh;
  // In file order, empty ones included.
  std::vector<Clip> clips;
  // In place of clips. Only a .keyreel or .json file holds one.
  CompositionPtr composition;
  // What the clips or the composition refer to, as far as the file has it.
  Dependencies dependencies;
  // The other files that were read for it, such as a .gltf's buffers.
  std::vector<std::filesystem::path> side_files;
  // Its format has takes with ranges of their own, so its reader has already chosen between exported and animated.
  bool has_takes = false;
  // If a sample rate is asked for, a reader that adds keys gives the rate of the file's own here, by the clip's name.
  std::map<std::string, FrameRate> key_rates;
  // The curves that import options left out for being 0 throughout, by the name of their clip.
  std::map<std::string, std::vector<std::string>> zero_curves;
};

// Sentences about what a conversion dropped or guessed.
using Warnings = std::vector<std::string>;

struct ReadOptions {
  v1::ImportOptions import;
  // Without it the document has no mesh, but the same skeleton and clips.
  bool mesh = true;
  // What `import.rig` names if it is a file or an ID, loaded by the caller. May be null.
  const Bundle* rig = nullptr;
  // Leave cooked clips as they are, to be played. Otherwise they are decoded to tracks.
  bool keep_compressed = false;
  // Does as Client::Link, for a file that only names what it uses. May be empty.
  std::function<absl::Status(Bundle&)> link;
};

struct WriteOptions {
  // The metres in one unit of a BVH file. The default is the one for reading, so that a file comes back at its size.
  double unit = v1::ImportOptions().unit();
};

// Neither a reader's nor a writer's errors and warnings name the file: the table adds that.
// `path` is where `bytes` came from. It names clips that have no name, and its folder holds any side files.
using Reader = absl::StatusOr<Document> (*)(const ByteSource& bytes, const std::filesystem::path& path,
                                            const ReadOptions& options, Warnings& warnings);
// `document` is valid.
using Writer = absl::Status (*)(const Document& document, const WriteOptions& options, ByteSink& sink,
                                Warnings& warnings);

// Marks an error as being about a line of a text file, from 1, so that the table reports it as FILE:LINE.
absl::Status AtLine(size_t line, absl::Status status);
std::optional<size_t> LineOf(const absl::Status& status);

// Puts the file's name, and any line, before an error. Leaves success alone.
absl::Status AboutFile(const std::filesystem::path& path, const absl::Status& status);

}  // namespace keyreel
