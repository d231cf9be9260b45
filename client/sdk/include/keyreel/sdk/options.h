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

enum class Tls {
  // On, except for a loopback address without a certificate.
  kAutomatic,
  kOn,
  kOff,
};

struct ClientOptions {
  // HOST:PORT or, for the servers of one store, several with commas between. A client starts with any of them, and goes
  // on with the next when that one is unavailable.
  std::string server = "127.0.0.1:7533";
  // Who a server without users takes the caller for.
  std::string author;
  // What a server with users needs.
  std::string token;
  Tls tls = Tls::kAutomatic;
  // In PEM, the server's certificate or its issuer's. Empty trusts the issuers that the system does.
  std::string certificate;
  // Where fetched versions are kept. Programs may share one. Empty turns the cache off.
  std::filesystem::path cache_directory;
  // Past this, what was used longest ago is removed.
  uint64_t cache_bytes = uint64_t{2} << 30;
  // How long a call keeps trying while the server cannot be reached, before it gives UNAVAILABLE.
  absl::Duration patience = absl::Seconds(10);
  // This machine's copy of the team's source files. A version records a path under it from there. May be empty.
  std::filesystem::path source_root;
};

// This user's options: from the KEYREEL_* environment variables, then their login to that server, then the
// configuration file, then the defaults (the server of their last login, their login name and their cache folder).
// `server` wins over all of those unless it is empty. A mistake is an error that names it.
absl::StatusOr<ClientOptions> LoadClientOptions(const std::string& server = "");

// Keeps the token, certificate and choice of TLS for that server alone, where only this user can read them.
absl::Status SaveLogin(const ClientOptions& options);
// NOT_FOUND if there is none.
absl::Status ForgetLogin(const std::string& server);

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
  // Combine it with the versions made since `base`, where their edits do not overlap.
  bool merge = false;
  // It is the last import's file again: keep the keys that were edited since, in the same way.
  bool reimport = false;
  // The conflicts that the upload wins, and those that the newest version does, as in keyreel/edit/merge.h.
  std::vector<std::string> ours;
  std::vector<std::string> theirs;
  // Store each track as it is. Otherwise one that plays as the previous version's, within the tolerances of
  // keyreel/edit/diff.h, gives way to that, and the receipt has a note.
  bool exact = false;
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

struct MergeOptions {
  // The asset that gets the changes. The default is the one that their asset was forked from.
  std::string into;
  // The version that they are measured from. The default is where the two last met, by a fork or a merge.
  std::string base;
  // The conflicts that the incoming version wins, and those that `into` does, as in keyreel/edit/merge.h.
  std::vector<std::string> ours;
  std::vector<std::string> theirs;
  std::string message;
  // Report what would happen, and store nothing.
  bool dry_run = false;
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
  // What the server is to cook it for, such as "default" or "mobile". Empty gives the source keys. The first call may
  // wait for the cook, and `call.timeout` bounds that.
  std::string platform;
  CallOptions call;
};

struct ListOptions {
  // Only this type, if one is given.
  v1::AssetType type = v1::ASSET_TYPE_UNSPECIFIED;
  // Also what is under PROJECT/developers.
  bool developers = false;
  // The most to return; 0 for all.
  uint32_t limit = 0;
  // The `next_page_token` of a call that stopped at its limit.
  std::string page_token;
  CallOptions call;
};

}  // namespace keyreel
