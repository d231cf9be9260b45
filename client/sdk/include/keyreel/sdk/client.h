// The Keyreel SDK.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "keyreel/model/bundle.h"
#include "keyreel/sdk/options.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

struct Asset {
  v1::VersionInfo info;
  Bundle bundle;
  // The server could not be reached, so this came from the cache, and its name and sockets may be out of date.
  bool offline = false;
};

struct Page {
  std::vector<v1::VersionInfo> items;
  // Empty if there is no more.
  std::string next_page_token;
};

struct Renamed {
  uint32_t count = 0;
  // The newest version of the first 100.
  std::vector<v1::VersionInfo> assets;
};

// A connection to one server. Copies share it, and any thread may call it.
//
// An `id` is any ID or name: keyreel://42, keyreel://42@3, hero/walk, hero/walk@3, or a preview or live ID. Every call
// retries while the server cannot be reached, and a write that is retried happens once. Errors are:
//   INVALID_ARGUMENT, FAILED_PRECONDITION   bad content, or a request that cannot apply
//   NOT_FOUND                               an unknown or expired ID
//   ABORTED, ALREADY_EXISTS                 a stale base, or a name in use
//   RESOURCE_EXHAUSTED                      a full disk or quota
//   UNAVAILABLE, DEADLINE_EXCEEDED          no answer; a write may or may not have happened
class Client {
 public:
  // Connects when it is first used.
  explicit Client(ClientOptions options);

  // Stores the bundle as a version of `name`, making the asset if the name is free. Content that is already the newest
  // adds no version. Only what the server lacks is sent, and the result is on disk when this returns.
  absl::StatusOr<v1::Receipt> Upload(const Bundle& bundle, absl::string_view name,
                                     const UploadOptions& options = {}) const;

  // Fetches content, downloading only what the cache lacks. A pinned version that was fetched before is served from
  // the cache if the server cannot be reached.
  absl::StatusOr<Asset> Get(absl::string_view id, const GetOptions& options = {}) const;

  // The files that were kept with a version, the main one first. Gives NOT_FOUND if none were.
  absl::StatusOr<std::vector<SourceFile>> GetSources(absl::string_view id, const CallOptions& options = {}) const;

  // Gives the bundle a temporary ID, the same for the same content, and makes no asset.
  absl::StatusOr<v1::VersionInfo> RegisterPreview(const Bundle& bundle, const TemporaryOptions& options = {}) const;

  // A new secret for SetLive.
  static std::string NewLiveKey();

  // Puts the bundle behind the live ID that belongs to `owner_key`, creating the ID on first use.
  absl::StatusOr<v1::VersionInfo> SetLive(const Bundle& bundle, absl::string_view owner_key,
                                          const TemporaryOptions& options = {}) const;

  // Calls `changed` on this thread with a live ID's state, now and after each replacement, until it returns false.
  // A slow caller skips to the newest. Gives NOT_FOUND when the ID expires.
  absl::Status WatchLive(absl::string_view id, const std::function<bool(const v1::VersionInfo&)>& changed,
                         const CallOptions& options = {}) const;

  // What an ID stands for, without its content.
  absl::StatusOr<v1::VersionInfo> Describe(absl::string_view id, const CallOptions& options = {}) const;

  // The newest version of each asset in `folder` (such as hero or hero/moves; empty for all), in name order.
  absl::StatusOr<Page> List(absl::string_view folder, const ListOptions& options = {}) const;

  // An asset's versions, newest first. `options.type` does not apply.
  absl::StatusOr<Page> History(absl::string_view id, const ListOptions& options = {}) const;

  // Renames an asset; given a name, also everything under it. IDs and history stay.
  absl::StatusOr<Renamed> Rename(absl::string_view id, absl::string_view new_name,
                                 const CallOptions& options = {}) const;

  // Adds a version with the content of `id`, a pinned version such as hero/walk@3.
  absl::StatusOr<v1::Receipt> Revert(absl::string_view id, absl::string_view message = {},
                                     const CallOptions& options = {}) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace keyreel
