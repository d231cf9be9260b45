// The Keyreel SDK.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "keyreel/model/asset.h"
#include "keyreel/sdk/options.h"
#include "keyreel/v1/access_service.pb.h"
#include "keyreel/v1/asset.pb.h"
#include "keyreel/v1/compare_service.pb.h"
#include "keyreel/v1/journal_service.pb.h"
#include "keyreel/v1/project.pb.h"
#include "keyreel/v1/review_service.pb.h"
#include "keyreel/v1/search_service.pb.h"
#include "keyreel/v1/upkeep_service.pb.h"

namespace keyreel {

template <typename Item>
struct Page {
  std::vector<Item> items;
  // Empty if there is no more.
  std::string next_page_token;
};

struct LockOptions {
  // How long it lasts from now. Without it, a day.
  std::optional<absl::Duration> ttl;
  // Why, for whoever meets the lock.
  std::string message;
  CallOptions call;
};

struct CommentOptions {
  // The moment, in seconds, and the joint that it is about, if any.
  std::optional<double> time;
  std::string joint;
  CallOptions call;
};

struct PurgeOptions {
  // Leave what another asset pins in the trash and purge the rest, in place of refusing.
  bool skip_pinned = false;
  CallOptions call;
};

struct UnarchiveProjectOptions {
  // The project to put it in. A server admin may leave it empty, for the archive's own.
  std::string project;
  // Give each asset the ID that it had, which needs a server admin. One that was ever used gives ALREADY_EXISTS.
  bool keep_ids = false;
  CallOptions call;
};

// A reference that was moved to a newer version.
struct MovedPin {
  std::string name;
  // Such as keyreel://42@3.
  std::string from;
  std::string to;
};

// A connection to one server. Copies share it, and any thread may call it.
//
// An `id` is any ID or name: keyreel://42, keyreel://42@3, hero/walk, hero/walk@3, or a preview or live ID. Every call
// retries while the server cannot be reached, and a write that is retried happens once. Errors are:
//   INVALID_ARGUMENT, FAILED_PRECONDITION   bad content, or a request that cannot apply
//   NOT_FOUND                               an unknown or expired ID
//   ABORTED, ALREADY_EXISTS                 a stale base, a merge's conflict, another user's lock, or a name in use
//   UNAUTHENTICATED, PERMISSION_DENIED      no working token, or too low a role
//   RESOURCE_EXHAUSTED                      a full disk or quota, or a limit that waiting did not get past
//   UNAVAILABLE, DEADLINE_EXCEEDED          no answer; a write may or may not have happened
class Client {
 public:
  // Connects when it is first used.
  explicit Client(ClientOptions options);

  // Stores the bundle as a version of `name`, making the asset if the name is free. Content that is already the newest
  // adds no version. Only what the server lacks is sent, and the result is on disk when this returns.
  absl::StatusOr<v1::Receipt> Upload(const Bundle& bundle, absl::string_view name,
                                     const UploadOptions& options = {}) const;

  // Fetches content with all that it needs, downloading only what the cache lacks. A pinned version that was fetched
  // before is served from the cache if the server cannot be reached.
  absl::StatusOr<Asset> Get(absl::string_view id, const GetOptions& options = {}) const;

  // The same for many IDs, in far fewer calls. There is a result for each, in order.
  std::vector<absl::StatusOr<Asset>> GetMany(absl::Span<const std::string> ids, const GetOptions& options = {}) const;

  // Fetches a clip or composition into `dependencies`, with all that it needs, and gives the reference that pins it.
  absl::StatusOr<v1::Reference> Include(absl::string_view id, Dependencies& dependencies,
                                        const CallOptions& options = {}) const;

  // Completes a bundle whose references may be just IDs or names: pins each, fetches the dependencies that it lacks,
  // drops those that it does not use, and validates it. A composition without a skeleton gets the largest of its
  // parts', and a retarget_source_asset without a saved pose gets one. After an error the bundle is unchanged.
  absl::Status Link(Bundle& bundle, const CallOptions& options = {}) const;

  // Moves each of the bundle's own references to its asset's newest version, and links it. It stores nothing.
  absl::StatusOr<std::vector<MovedPin>> MovePins(Bundle& bundle, const CallOptions& options = {}) const;

  // Saves the rest pose of the newest version of retarget_source_asset. Without such an asset, clears the saved pose.
  absl::Status UpdateRetargetSourceAssetData(v1::ClipSettings& settings, const CallOptions& options = {}) const;

  // The versions that a version pins: its skeleton, its mesh, and what it refers to.
  absl::StatusOr<std::vector<v1::Pin>> ListUses(absl::string_view id, const CallOptions& options = {}) const;

  // The assets whose newest version pins this asset or, if `id` names a version, that version.
  absl::StatusOr<std::vector<v1::Pin>> ListDependents(absl::string_view id, const CallOptions& options = {}) const;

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

  // One page of the change feed, oldest first. Its cursor gives the next.
  absl::StatusOr<v1::ChangePage> ListChanges(const v1::ChangeFilter& filter, const CallOptions& options = {}) const;

  // Calls `changed` on this thread at once, and then with each page that has changes, until it returns false. After a
  // break in the connection it goes on with no gap and no repeat.
  absl::Status WatchChanges(const v1::ChangeFilter& filter, const std::function<bool(const v1::ChangePage&)>& changed,
                            const CallOptions& options = {}) const;

  // One page of the audit log, oldest first.
  absl::StatusOr<v1::ChangePage> ListAuditLog(const v1::ChangeFilter& filter, const CallOptions& options = {}) const;

  // Users, roles and tokens. access_service.proto says who may do each, and describes the fields.
  absl::StatusOr<v1::WhoAmIResponse> WhoAmI(const CallOptions& options = {}) const;
  absl::StatusOr<v1::AddUserResponse> AddUser(const v1::AddUserRequest& request, const CallOptions& options = {}) const;
  absl::StatusOr<v1::User> UpdateUser(const v1::UpdateUserRequest& request, const CallOptions& options = {}) const;
  absl::StatusOr<std::vector<v1::User>> ListUsers(const CallOptions& options = {}) const;
  absl::StatusOr<v1::User> SetRole(absl::string_view user, absl::string_view project, v1::Role role,
                                   const CallOptions& options = {}) const;
  // A secret is never kept, so after a lost answer the retry makes a second token.
  absl::StatusOr<v1::CreateTokenResponse> CreateToken(const v1::CreateTokenRequest& request,
                                                      const CallOptions& options = {}) const;
  // The caller's, if `user` is empty.
  absl::StatusOr<std::vector<v1::Token>> ListTokens(absl::string_view user = {}, const CallOptions& options = {}) const;
  absl::StatusOr<v1::Token> RevokeToken(uint64_t id, const CallOptions& options = {}) const;

  // The link that plays an ID in a browser. Gives FAILED_PRECONDITION if the server has no HTTP gateway.
  absl::StatusOr<std::string> ReviewLink(absl::string_view id, const CallOptions& options = {}) const;

  // What an ID stands for, without its content.
  absl::StatusOr<v1::VersionInfo> Describe(absl::string_view id, const CallOptions& options = {}) const;

  // The newest version of each asset in `folder` (such as hero or hero/moves; empty for all), in name order.
  absl::StatusOr<Page<v1::VersionInfo>> ListAssets(absl::string_view folder, const ListOptions& options = {}) const;

  // An asset's versions, newest first. `options.type` does not apply.
  absl::StatusOr<Page<v1::VersionInfo>> ListVersions(absl::string_view id, const ListOptions& options = {}) const;

  // Renames an asset; given a name, also everything under it. IDs and history stay.
  absl::StatusOr<v1::AffectedAssets> Rename(absl::string_view id, absl::string_view new_name,
                                            const CallOptions& options = {}) const;

  // Moves an asset to the trash; given a name, also everything under it. What pins them keeps playing.
  absl::StatusOr<v1::AffectedAssets> Delete(absl::string_view id, const CallOptions& options = {}) const;

  // What was in `folder` (empty for all), in name order.
  absl::StatusOr<std::vector<v1::TrashedAsset>> ListTrash(absl::string_view folder,
                                                          const CallOptions& options = {}) const;

  // Undoes Delete, under `new_name` if one is given. Of several that had one name, it takes the last deleted.
  absl::StatusOr<v1::AffectedAssets> Restore(absl::string_view id, absl::string_view new_name = {},
                                             const CallOptions& options = {}) const;

  // Removes assets from the trash for good. One that any version of another asset pins gives FAILED_PRECONDITION.
  absl::StatusOr<v1::PurgeResponse> Purge(const std::vector<std::string>& ids, const PurgeOptions& options = {}) const;

  // Removes the blobs that no version has, and says what that freed.
  absl::StatusOr<v1::CollectGarbageResponse> CollectGarbage(const CallOptions& options = {}) const;

  // Writes a project and its history to an archive, which appears whole or not at all. Gives its size in bytes.
  absl::StatusOr<uint64_t> ArchiveProject(absl::string_view project, const std::filesystem::path& path,
                                          const CallOptions& options = {}) const;

  // Stores all of an archive or none, and says what became of each asset.
  absl::StatusOr<v1::UnarchiveProjectResponse> UnarchiveProject(const std::filesystem::path& path,
                                                                const UnarchiveProjectOptions& options = {}) const;

  // Adds a version with the content of `id`, a pinned version such as hero/walk@3.
  absl::StatusOr<v1::Receipt> Revert(absl::string_view id, absl::string_view message = {},
                                     const CallOptions& options = {}) const;

  // Locks an asset against other users' changes, or renews this user's lock. Name the version that the user has, as in
  // hero/walk@3. A newer one, or another user's lock, gives ABORTED.
  absl::StatusOr<v1::Lock> AcquireLock(absl::string_view id, const LockOptions& options = {}) const;
  // Each gives the lock that it ended, if there was one. Only an admin of the project may break another user's.
  absl::StatusOr<std::optional<v1::Lock>> ReleaseLock(absl::string_view id, const CallOptions& options = {}) const;
  absl::StatusOr<std::optional<v1::Lock>> BreakLock(absl::string_view id, const CallOptions& options = {}) const;
  // In name order. For this and the other lists below, `options.type` and `options.developers` do not apply.
  absl::StatusOr<Page<v1::Lock>> ListLocks(absl::string_view folder, const ListOptions& options = {}) const;

  // Puts a label on the version `id`. With `expected`, it must now be on that version or, for 0, on none, or the call
  // gives ABORTED.
  absl::StatusOr<v1::Label> SetLabel(absl::string_view id, absl::string_view label,
                                     std::optional<uint32_t> expected = {}, const CallOptions& options = {}) const;
  // If `id` names a version, a label that is on another gives ABORTED.
  absl::StatusOr<v1::Label> RemoveLabel(absl::string_view id, absl::string_view label,
                                        const CallOptions& options = {}) const;
  // An asset's labels, in name order.
  absl::StatusOr<std::vector<v1::Label>> ListLabels(absl::string_view id, const CallOptions& options = {}) const;
  // The moves of one label or, if `label` is empty, of all of them, newest first.
  absl::StatusOr<Page<v1::Label>> ListLabelMoves(absl::string_view id, absl::string_view label = {},
                                                 const ListOptions& options = {}) const;

  // Comments on the version `id`.
  absl::StatusOr<v1::Comment> AddComment(absl::string_view id, absl::string_view text,
                                         const CommentOptions& options = {}) const;
  // Those on an asset or, if `id` names a version, on that version, oldest first.
  absl::StatusOr<Page<v1::Comment>> ListComments(absl::string_view id, const ListOptions& options = {}) const;

  // Records what another system, such as roblox/group/123, calls the version `id`. An empty `value` forgets that.
  absl::StatusOr<v1::ExternalId> SetExternalId(absl::string_view id, absl::string_view system, absl::string_view value,
                                               const CallOptions& options = {}) const;
  // Those of the assets in `folder`, in one system or, if `system` is empty, in all.
  absl::StatusOr<std::vector<v1::ExternalId>> ListExternalIds(absl::string_view folder, absl::string_view system = {},
                                                              const CallOptions& options = {}) const;

  // An asset's tags and description. A change makes no version.
  absl::StatusOr<v1::Notes> GetNotes(absl::string_view id, const CallOptions& options = {}) const;
  absl::StatusOr<v1::Notes> UpdateNotes(absl::string_view id, const v1::NotesChange& change,
                                        const CallOptions& options = {}) const;
  // The assets that match: first those with every word in their name or tags.
  absl::StatusOr<Page<v1::SearchHit>> Search(const v1::SearchQuery& query, const ListOptions& options = {}) const;

  // How one ID's content differs from another's. For bundles, keyreel/edit/diff.h needs no server.
  absl::StatusOr<v1::Difference> Diff(absl::string_view before, absl::string_view after,
                                      const CallOptions& options = {}) const;

  // The last version, up to `id`, that changed each joint and curve of a clip or skeleton.
  absl::StatusOr<v1::BlameResponse> Blame(absl::string_view id, const CallOptions& options = {}) const;

  // Makes the asset `name` with the content of `id`, which it remembers as its origin.
  absl::StatusOr<v1::Receipt> Fork(absl::string_view id, absl::string_view name, absl::string_view message = {},
                                   const CallOptions& options = {}) const;

  // Adds to an asset what `id` changed. A conflict gives ABORTED, naming joints and times, and stores nothing.
  absl::StatusOr<v1::Receipt> Merge(absl::string_view id, const MergeOptions& options = {}) const;

  // A project's presets, platforms and folders.
  absl::StatusOr<v1::Project> GetProject(absl::string_view name, const CallOptions& options = {}) const;

  // Stores the settings of a project that GetProject gave. A change since then gives ABORTED.
  absl::StatusOr<v1::Project> UpdateProject(const v1::Project& project, const CallOptions& options = {}) const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace keyreel
