#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

struct ClientOptions {
  // HOST:PORT.
  std::string server = "127.0.0.1:7533";
  // Recorded with each version, unless its provenance names an author.
  std::string author;
  // Where fetched versions are kept. Programs may share one. Empty turns the cache off.
  std::filesystem::path cache_directory;
  // Past this, what was used longest ago is removed.
  uint64_t cache_bytes = uint64_t{2} << 30;
  // How long a call keeps trying while the server cannot be reached, before it gives UNAVAILABLE.
  absl::Duration patience = absl::Seconds(10);
};

// This user's options: from the KEYREEL_* environment variables, then the configuration file, then the defaults
// (their login name and cache folder). A mistake in either is an error that names it.
absl::StatusOr<ClientOptions> LoadClientOptions();

// How much of the content that has to be moved has been, in bytes.
struct Progress {
  uint64_t done = 0;
  uint64_t total = 0;
};

struct CallOptions {
  // For the whole call, retries included; then it gives DEADLINE_EXCEEDED. Even without one, a call notices a server
  // that stops answering.
  absl::Duration timeout = absl::InfiniteDuration();
  // Ends the call with CANCELLED, from any thread.
  std::stop_token stop;
  // Called on the calling thread. A retry may start it again from 0.
  std::function<void(const Progress&)> progress;
};

// A file as it was imported.
struct SourceFile {
  // Its path from the main file's folder, with forward slashes.
  std::string name;
  std::string bytes;
};

struct Parcel;

// Files to keep with a version. They are copied and hashed once, so many uploads can share them.
class Sources {
 public:
  Sources() = default;
  // The main file, then any that it refers to.
  explicit Sources(absl::Span<const SourceFile> files);

 private:
  friend class Client;

  std::shared_ptr<const Parcel> parcel_;
};

struct UploadOptions {
  // The version that the work started from, such as keyreel://42@3. A newer one gives ABORTED.
  std::string base;
  // Inherit nothing from the version that this replaces.
  bool replace = false;
  // Curves that were left out on purpose, which are therefore not inherited.
  std::vector<std::string> removed_curves;
  // Report what would happen, and store nothing.
  bool dry_run = false;
  // The skeleton to put it on, or an asset that is on it. The default is to find or make one.
  std::string skeleton;
  // NAME for a new PROJECT/skeletons/NAME or PROJECT/meshes/NAME. The default is the end of the asset's name.
  std::string character;
  // The message, and the file that it came from.
  v1::Provenance provenance;
  Sources sources;
  CallOptions call;
};

struct TemporaryOptions {
  // How long the ID lasts from now, a week at most. It is never shortened.
  absl::Duration ttl = absl::Hours(1);
  CallOptions call;
};

struct GetOptions {
  // Without it, the mesh is not downloaded and the bundle has none.
  bool mesh = true;
  CallOptions call;
};

struct ListOptions {
  // Only this type, if one is given.
  v1::AssetType type = v1::ASSET_TYPE_UNSPECIFIED;
  // The most to return; 0 for all.
  uint32_t limit = 0;
  // The `next_page_token` of a call that stopped at its limit.
  std::string page_token;
  CallOptions call;
};

}  // namespace keyreel
