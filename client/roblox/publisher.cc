#include "client/roblox/publisher.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "client/roblox/luau_module.h"
#include "client/workflow/shipped_file.h"
#include "core/formats/roblox/roblox.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

namespace fs = std::filesystem;

// Uploads that Roblox has not finished with.
constexpr size_t kMostPending = 8;
constexpr absl::Duration kLongestPause = absl::Seconds(10);

struct Pending {
  Publication* clip = nullptr;
  std::string operation;
  // An earlier run started it, so Roblox may have forgotten it.
  bool resumed = false;
  absl::Time start = absl::Now();
  absl::Time due = start;
};

class Publisher {
 public:
  Publisher(Session& session, Client client, const PublishOptions& options,
            const std::function<void(const Publication&)>& settled)
      : session_(session),
        client_(std::move(client)),
        options_(options),
        settled_(settled),
        system_(options.creator.System()),
        operations_(system_ + "/operation") {}

  absl::Status Run(const std::string& folder, std::vector<Publication>& clips) {
    KEYREEL_RETURN_IF_ERROR(Sort(folder, clips));
    if (options_.dry_run || (waiting_.empty() && pending_.empty())) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(CheckWriter());
    KEYREEL_ASSIGN_OR_RETURN(cloud_, options_.connect());
    while (!stopped_ && !(waiting_.empty() && pending_.empty())) {
      const bool room = !waiting_.empty() && pending_.size() < kMostPending;
      if (room) {
        Publication& clip = *waiting_.front();
        waiting_.pop_front();
        if (const absl::Status status = Upload(clip); !status.ok()) Fail(clip, status);
      }
      const auto next = absl::c_min_element(pending_, [](const Pending& a, const Pending& b) { return a.due < b.due; });
      if (stopped_ || next == pending_.end() || (room && next->due > absl::Now())) continue;
      const Pending upload = std::move(*next);
      pending_.erase(next);
      if (const absl::Status status = Poll(upload); !status.ok()) Fail(*upload.clip, status);
    }
    return absl::OkStatus();
  }

  // After Run, the Roblox ID of the nearest version before this one that has any, or 0.
  int64_t EarlierAsset(const std::string& id) const {
    for (uint32_t version = ParseId(id).value_or(AssetId()).version; version > 1; --version) {
      const auto earlier = by_version_.find(VersionId(AssetNumber(id), version - 1));
      if (earlier != by_version_.end()) return earlier->second;
    }
    return 0;
  }

 private:
  void Fail(Publication& clip, const absl::Status& status) {
    stopped_ = StopsShipping(status);
    clip.outcome = "failed";
    clip.failure = About(clip.version.name, status);
    settled_(clip);
  }

  // Into those that have an ID, those that Roblox is working on, and the rest.
  absl::Status Sort(const std::string& folder, std::vector<Publication>& clips) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::ExternalId> records, client_.ListExternalIds(folder));
    std::map<std::string, std::string> operations;
    std::map<int64_t, std::map<std::string, int64_t>> by_content;
    for (const v1::ExternalId& record : records) {
      if (record.system() == operations_) operations[record.id()] = record.value();
      const absl::StatusOr<int64_t> asset = ParseRobloxId(record.value());
      if (record.system() != system_ || !asset.ok()) continue;
      by_version_[record.id()] = by_content[AssetNumber(record.id())][record.digest()] = *asset;
    }
    for (Publication& clip : clips) {
      const std::string& id = clip.version.id;
      absl::Status status;
      if (const auto own = by_version_.find(id); own != by_version_.end()) {
        clip.asset = own->second;
      } else if (const auto others = by_content.find(AssetNumber(id)); others != by_content.end()) {
        status = Reuse(others->second, clip);
      }
      if (!status.ok()) {
        Fail(clip, status);
        if (stopped_) return status;
      } else if (clip.asset != 0) {
        clip.outcome = "unchanged";
      } else if (options_.dry_run) {
        clip.outcome = "changed";
        // For its warnings.
        const absl::Status encoded = Encode(clip.version).status();
        encoded.ok() ? settled_(clip) : Fail(clip, encoded);
        if (stopped_) return absl::OkStatus();
      } else if (const auto operation = operations.find(id); operation != operations.end()) {
        pending_.push_back({&clip, operation->second, true});
      } else {
        waiting_.push_back(&clip);
      }
    }
    return absl::OkStatus();
  }

  // A version that a revert made has the content, and so the ID, of an earlier one.
  absl::Status Reuse(const std::map<std::string, int64_t>& by_digest, Publication& clip) {
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo info, client_.Describe(clip.version.id));
    const auto same = by_digest.find(info.digest());
    if (same == by_digest.end()) return absl::OkStatus();
    if (!options_.dry_run)
      KEYREEL_RETURN_IF_ERROR(client_.SetExternalId(info.id(), system_, absl::StrCat(same->second)).status());
    clip.asset = same->second;
    return absl::OkStatus();
  }

  // An upload whose ID could not be recorded would be lost. This forgets an ID that is not there, so it changes
  // nothing.
  absl::Status CheckWriter() const {
    const Publication& clip = waiting_.empty() ? *pending_.front().clip : *waiting_.front();
    const absl::Status status = client_.SetExternalId(clip.version.id, system_ + "/none", "").status();
    return About("the Roblox IDs could not be recorded", status);
  }

  absl::StatusOr<std::string> Encode(const ShippedVersion& version) {
    KEYREEL_ASSIGN_OR_RETURN(Asset asset, client_.Get(version.id, {.mesh = false}));
    if (const Skeleton& skeleton = asset.bundle.skeleton; !skeleton.placeholder && !IsRobloxRig(skeleton)) {
      session_.Warn(version.name +
                    ": it is not on a Roblox rig, so it plays only on a model with its own bones. "
                    "For an avatar, use keyreel retarget --to r15 first.");
    }
    std::error_code ignored;
    const fs::path path = fs::temp_directory_path(ignored) / absl::StrCat("keyreel-", Hex(RandomBytes(16)), ".rbxm");
    Warnings warnings;
    KEYREEL_RETURN_IF_ERROR(WriteShippedFile(path, std::move(asset.bundle), version.name, {}, "", warnings));
    session_.WarnAll(warnings, version.name);
    absl::StatusOr<std::string> bytes = ReadWholeFile(path);
    fs::remove(path, ignored);
    return bytes;
  }

  absl::Status Upload(Publication& clip) {
    const ShippedVersion& version = clip.version;
    KEYREEL_ASSIGN_OR_RETURN(std::string rbxm, Encode(version));
    KEYREEL_ASSIGN_OR_RETURN(const Operation operation,
                             cloud_->CreateAnimation(options_.creator, version.name,
                                                     "Published from Keyreel: " + version.name, std::move(rbxm)));
    KEYREEL_RETURN_IF_ERROR(client_.SetExternalId(version.id, operations_, operation.path).status());
    if (operation.done) return Conclude(clip, operation);
    pending_.push_back({&clip, operation.path});
    pending_.back().due += absl::Milliseconds(250);
    return absl::OkStatus();
  }

  absl::Status Poll(Pending upload) {
    Publication& clip = *upload.clip;
    KEYREEL_RETURN_IF_ERROR(cloud_->SleepUntil(upload.due));
    const absl::StatusOr<Operation> operation = cloud_->GetOperation(upload.operation);
    if (absl::IsNotFound(operation.status()) && upload.resumed) {
      waiting_.push_back(&clip);
      return absl::OkStatus();
    }
    KEYREEL_RETURN_IF_ERROR(operation.status());
    if (operation->done) return Conclude(clip, *operation);
    const absl::Duration age = absl::Now() - upload.start;
    if (age >= options_.patience)
      return absl::DeadlineExceededError("Roblox is still working on it. Publish again later, to collect its ID.");
    upload.due = absl::Now() + std::min(age / 2, kLongestPause);
    pending_.push_back(std::move(upload));
    return absl::OkStatus();
  }

  absl::Status Conclude(Publication& clip, const Operation& operation) {
    const std::string& id = clip.version.id;
    // Its operation stays on record, so that what was rejected is not sent again and again.
    if (operation.moderation == Operation::Moderation::kRejected)
      return Invalid("Roblox's moderation rejected it, as asset ", operation.asset, ". Change it, or appeal there.");
    if (operation.asset != 0)
      KEYREEL_RETURN_IF_ERROR(client_.SetExternalId(id, system_, absl::StrCat(operation.asset)).status());
    KEYREEL_RETURN_IF_ERROR(client_.SetExternalId(id, operations_, "").status());
    if (operation.asset == 0)
      return Invalid("Roblox made no asset of it", operation.error.empty() ? "." : ": ", operation.error);
    if (operation.moderation == Operation::Moderation::kReviewing)
      session_.Warn(clip.version.name + ": Roblox is still reviewing it, so it may not play yet.");
    clip.asset = operation.asset;
    clip.outcome = "published";
    settled_(clip);
    return absl::OkStatus();
  }

  Session& session_;
  const Client client_;
  const PublishOptions& options_;
  const std::function<void(const Publication&)>& settled_;
  // The systems of the external IDs that hold assets, and uploads that are under way.
  const std::string system_;
  const std::string operations_;

  // The Roblox IDs that were on record at the start.
  std::map<std::string, int64_t> by_version_;
  std::optional<OpenCloud> cloud_;
  std::deque<Publication*> waiting_;
  std::vector<Pending> pending_;
  bool stopped_ = false;
};

}  // namespace

absl::StatusOr<std::vector<Publication>> Publish(Session& session, const PublishOptions& options,
                                                 const std::function<void(const Publication&)>& settled) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string last, ReadModule(options.module));
  // Made first, so that a path that cannot be written is found before anything is uploaded.
  KEYREEL_ASSIGN_OR_RETURN(const auto module, OutputFile::Create(options.module));
  KEYREEL_ASSIGN_OR_RETURN(const Shipment shipment, ListShipment(session, options.folder, options.label));
  if (shipment.versions.empty()) return NothingToShip(shipment.folder, options.label);
  std::vector<Publication> clips;
  std::map<std::string, int64_t> ids;
  for (const ShippedVersion& version : shipment.versions) {
    if (!ids.emplace(version.name, 0).second)
      return Invalid("two assets would be called ", version.name, " in the module. Rename ", version.id, ".");
    clips.push_back({version});
  }
  KEYREEL_ASSIGN_OR_RETURN(Client client, session.client());
  Publisher publisher(session, std::move(client), options, settled);
  KEYREEL_RETURN_IF_ERROR(publisher.Run(shipment.folder, clips));
  for (const Publication& clip : clips)
    ids[clip.version.name] = clip.asset != 0 ? clip.asset : publisher.EarlierAsset(clip.version.id);
  const std::string about = absl::StrCat(shipment.folder, options.label.empty() ? "" : "@", options.label, ", as ",
                                         options.creator.System(), " has it.");
  const std::string text = ModuleText(about, ids);
  if (options.dry_run || text == last) return clips;
  KEYREEL_RETURN_IF_ERROR(module->Write(text));
  KEYREEL_RETURN_IF_ERROR(module->Commit());
  return clips;
}

}  // namespace keyreel::roblox
