#include "client/workflow/folder_sync.h"

#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "client/workflow/shipped_file.h"
#include "client/workflow/source_files.h"
#include "client/workflow/synced_directory.h"
#include "client/workflow/version_loader.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// One file that the directory is to hold.
struct Job {
  LockedFile entry;
  // What the last lock had at that path, if anything.
  const LockedFile* last = nullptr;
  // The file is as `entry` says.
  bool done = false;
  // Of making it.
  absl::Status status;
  Warnings warnings;
};

class Syncer {
 public:
  // `plan` is `last` itself if the sync is locked.
  Syncer(Session& session, const SyncOptions& options, const SyncLock& last, const SyncLock& plan, const Client& client,
         SyncedDirectory& directory, const std::function<void(const SyncChange&)>& changed)
      : session_(session),
        options_(options),
        last_(last),
        plan_(plan),
        loader_(client, std::string(ProjectOf(plan.folder))),
        directory_(directory),
        changed_(changed) {
    for (const LockedFile& file : last.files) locked_[file.file] = &file;
  }

  absl::StatusOr<SyncCounts> Run() {
    KEYREEL_RETURN_IF_ERROR(FindWork());
    // On a disk that ignores case, such a file is in the way of its successor.
    for (const std::string& file : Unwanted()) {
      if (keys_.contains(NameKey(file))) Remove(file);
    }
    const size_t tried = MakeInOrder(
        work_.size(), [&](size_t index) { work_[index]->status = Make(index, *work_[index]); },
        [&](size_t index) { return Take(index, *work_[index]); });
    counts_.untried = work_.size() - tried;
    const SyncLock next = options_.locked ? last_ : NextLock();
    for (const LockedFile& file : next.files) wanted_.insert(file.file);
    for (const std::string& file : Unwanted()) Remove(file);
    if (!options_.locked && next != last_) {
      KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(options_.directory / kLockFileName));
      KEYREEL_RETURN_IF_ERROR(file->Write(FormatSyncLock(next)));
      KEYREEL_RETURN_IF_ERROR(file->Commit());
    }
    KEYREEL_RETURN_IF_ERROR(directory_.Close());
    return counts_;
  }

 private:
  void Fail(const std::string& file, const std::string& id, const absl::Status& status) {
    changed_({"failed", file, id, About(file, status)});
  }

  // Whether making the file again would give what the last lock has.
  absl::StatusOr<bool> IsCurrent(const Job& job) {
    if (options_.locked) return true;
    if (job.last == nullptr || job.last->id != job.entry.id || job.last->name != job.entry.name ||
        last_.builds[job.last->build] != plan_.builds.front()) {
      return false;
    }
    for (const auto& [skeleton, version] : job.last->skeletons) {
      KEYREEL_ASSIGN_OR_RETURN(const uint32_t newest, loader_.NewestVersion(skeleton));
      if (newest != version) return false;
    }
    return true;
  }

  absl::Status FindWork() {
    jobs_.reserve(plan_.files.size());
    for (const LockedFile& entry : plan_.files) {
      if (!keys_.insert(NameKey(entry.file)).second) {
        Fail(entry.file, entry.id, Invalid("two assets would be this file. Rename ", entry.id, "."));
        continue;
      }
      wanted_.insert(entry.file);
      const auto last = locked_.find(entry.file);
      Job& job = jobs_.emplace_back(Job{entry, last == locked_.end() ? nullptr : last->second});
      KEYREEL_ASSIGN_OR_RETURN(const bool current, IsCurrent(job));
      job.done = current && directory_.Look(entry.file).value_or("") == job.last->sha256 && !job.last->sha256.empty();
      if (!job.done) {
        work_.push_back(&job);
        continue;
      }
      job.entry = *job.last;
      job.entry.build = entry.build;
      ++counts_.unchanged;
      KEYREEL_RETURN_IF_ERROR(directory_.Keep(entry.file, job.entry.sha256));
    }
    return absl::OkStatus();
  }

  // Runs on any thread.
  absl::Status Make(size_t index, Job& job) {
    LockedFile& entry = job.entry;
    const SyncBuild& build = plan_.builds[entry.build];
    KEYREEL_ASSIGN_OR_RETURN(const v1::ProjectSettings presets, PresetsOf(build));
    KEYREEL_ASSIGN_OR_RETURN(Asset asset, loader_.Load(entry.id, build.mesh, entry.skeletons));
    if (options_.locked && asset.info.digest() != entry.digest) {
      return Invalid(entry.id, " has other content on this server than in the lock file. Use the server that it was ",
                     "made with, or sync without --locked.");
    }
    const std::filesystem::path staged = directory_.StagingPath(index, build.format);
    KEYREEL_RETURN_IF_ERROR(
        WriteShippedFile(staged, std::move(asset.bundle), entry.name, presets, build.platform, job.warnings));
    KEYREEL_ASSIGN_OR_RETURN(const std::string hash, DigestOfFile(staged));
    if (options_.locked && hash != entry.sha256) {
      return Invalid(entry.id, " does not give the bytes that the lock file has. ",
                     build.release == options_.release ? "Sync" : "Use release " + Quoted(build.release) + ", or sync",
                     " without --locked.");
    }
    entry.digest = asset.info.digest();
    entry.sha256 = hash;
    return absl::OkStatus();
  }

  absl::Status Install(size_t index, const Job& job) {
    const LockedFile& entry = job.entry;
    KEYREEL_ASSIGN_OR_RETURN(const std::string present, directory_.Look(entry.file));
    if (present == entry.sha256) {
      ++counts_.unchanged;
      return directory_.Keep(entry.file, present);
    }
    const std::string recorded = directory_.Recorded(entry.file);
    if (!present.empty() && job.last == nullptr && recorded.empty())
      return Invalid("a file that no sync wrote is in its place. Move that away.");
    KEYREEL_RETURN_IF_ERROR(
        directory_.Place(directory_.StagingPath(index, plan_.builds[entry.build].format), entry.file, entry.sha256));
    session_.WarnAll(job.warnings, entry.file);
    const std::string& expected = recorded.empty() && job.last != nullptr ? job.last->sha256 : recorded;
    const bool intact = present == expected || (job.last != nullptr && present == job.last->sha256);
    if (!present.empty() && !intact) session_.Warn(entry.file + ": changes that were made to it here are overwritten.");
    changed_({expected.empty() ? "added" : expected == entry.sha256 ? "restored" : "updated", entry.file, entry.id});
    return absl::OkStatus();
  }

  bool Take(size_t index, Job& job) {
    if (job.status.ok()) job.status = Install(index, job);
    job.done = job.status.ok();
    if (!job.done) Fail(job.entry.file, job.entry.id, job.status);
    return !StopsShipping(job.status);
  }

  // An asset that failed keeps the file that it had, under its old name or format if need be.
  SyncLock NextLock() const {
    SyncLock next{.folder = plan_.folder, .label = plan_.label, .builds = plan_.builds};
    absl::flat_hash_map<int64_t, const LockedFile*> moved;
    for (const LockedFile& file : last_.files) {
      if (!wanted_.contains(file.file) && !keys_.contains(NameKey(file.file))) moved[AssetNumber(file.id)] = &file;
    }
    for (const Job& job : jobs_) {
      if (job.done) {
        next.files.push_back(job.entry);
        continue;
      }
      const auto elsewhere = moved.find(AssetNumber(job.entry.id));
      const LockedFile* kept = job.last == nullptr && elsewhere != moved.end() ? elsewhere->second : job.last;
      if (kept == nullptr) continue;
      const SyncBuild& build = last_.builds[kept->build];
      const size_t place = absl::c_find(next.builds, build) - next.builds.begin();
      if (place == next.builds.size()) next.builds.push_back(build);
      next.files.emplace_back(*kept).build = place;
    }
    return next;
  }

  // What earlier syncs wrote, here or wherever the lock file came from, and is no longer wanted.
  std::set<std::string> Unwanted() const {
    std::set<std::string> files;
    for (const std::string& file : directory_.RecordedFiles()) {
      if (!wanted_.contains(file)) files.insert(file);
    }
    for (const auto& [file, entry] : locked_) {
      if (!wanted_.contains(file)) files.insert(file);
    }
    return files;
  }

  void Remove(const std::string& file) {
    const auto locked = locked_.extract(file);
    const std::string id = locked ? locked.mapped()->id : "";
    const absl::StatusOr<std::string> present = directory_.Look(file);
    if (!present.ok() || present->empty() ||
        (*present != directory_.Recorded(file) && !(locked && *present == locked.mapped()->sha256))) {
      if (!present.ok() || !present->empty())
        session_.Warn(file + " is no longer synced. It has been changed here, so it stays.");
      directory_.Forget(file);
    } else if (const absl::Status removed = directory_.Remove(file); removed.ok()) {
      changed_({"removed", file, id});
    } else {
      Fail(file, id, removed);
    }
  }

  Session& session_;
  const SyncOptions& options_;
  const SyncLock& last_;
  const SyncLock& plan_;
  VersionLoader loader_;
  SyncedDirectory& directory_;
  const std::function<void(const SyncChange&)>& changed_;

  // The last lock's files, by path.
  absl::flat_hash_map<std::string, const LockedFile*> locked_;
  // The paths that are to be there, and the NameKey of each.
  absl::flat_hash_set<std::string> wanted_;
  absl::flat_hash_set<std::string> keys_;
  std::vector<Job> jobs_;
  // Those whose files have to be made.
  std::vector<Job*> work_;
  SyncCounts counts_;
};

}  // namespace

absl::StatusOr<SyncCounts> SyncFolder(Session& session, const SyncOptions& options,
                                      const std::function<void(const SyncChange&)>& changed) {
  // A directory that has been synced is taken before its lock file is read. Any other is left alone until the options
  // are known to be good.
  std::unique_ptr<SyncedDirectory> directory;
  if (SyncedDirectory::Exists(options.directory)) {
    KEYREEL_ASSIGN_OR_RETURN(directory, SyncedDirectory::Open(options.directory));
  }
  KEYREEL_ASSIGN_OR_RETURN(std::optional<SyncLock> last, ReadSyncLock(options));
  SyncLock plan;
  if (!options.locked) {
    KEYREEL_ASSIGN_OR_RETURN(plan, PlanSync(session, options, last));
  }
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  if (!directory) {
    KEYREEL_ASSIGN_OR_RETURN(directory, SyncedDirectory::Open(options.directory));
  }
  const SyncLock known = std::move(last).value_or(SyncLock());
  return Syncer(session, options, known, options.locked ? known : plan, client, *directory, changed).Run();
}

}  // namespace keyreel
