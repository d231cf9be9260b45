#include "client/workflow/synced_directory.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/workflow/source_files.h"
#include "core/formats/shipping/file_names.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr char kOwnFolder[] = ".keyreel-sync";

absl::Status Failure(const fs::path& path, absl::string_view deed, const std::error_code& error) {
  if (!error) return absl::OkStatus();
  const bool full = error == std::errc::no_space_on_device;
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kFailedPrecondition,
          absl::StrCat(path.string(), ": cannot be ", deed, " (", error.message(), ").")};
}

absl::Status MakeFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return Failure(path, "made", error);
}

absl::Status RefuseLink(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_symlink(path, ignored)) return absl::OkStatus();
  return absl::FailedPreconditionError(path.string() + " is a link, which a sync does not follow. Remove it.");
}

absl::Status WriteText(const fs::path& path, absl::string_view text) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  KEYREEL_RETURN_IF_ERROR(file->Write(text));
  return file->Commit(OutputFile::Durability::kCache);
}

}  // namespace

SyncedDirectory::SyncedDirectory(fs::path path) : path_(std::move(path)), own_(path_ / kOwnFolder) {}

bool SyncedDirectory::Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path / kOwnFolder, ignored);
}

absl::StatusOr<std::unique_ptr<SyncedDirectory>> SyncedDirectory::Open(const fs::path& path) {
  std::unique_ptr<SyncedDirectory> directory(new SyncedDirectory(path));
  const fs::path& own = directory->own_;
  for (const fs::path& part : {own, own / "busy", own / "files", own / ".gitignore"})
    KEYREEL_RETURN_IF_ERROR(RefuseLink(part));
  KEYREEL_RETURN_IF_ERROR(MakeFolder(own));
  absl::StatusOr<std::unique_ptr<FileLock>> lock = FileLock::TryAcquire(own / "busy");
  if (absl::IsAlreadyExists(lock.status()))
    return absl::AbortedError(path.string() + " is being synced already. Wait for that to end.");
  KEYREEL_ASSIGN_OR_RETURN(directory->lock_, std::move(lock));
  std::error_code ignored;
  if (!fs::exists(own / ".gitignore", ignored)) KEYREEL_RETURN_IF_ERROR(WriteText(own / ".gitignore", "*\n"));
  fs::remove_all(own / "staged", ignored);
  KEYREEL_RETURN_IF_ERROR(MakeFolder(own / "staged"));
  directory->ReadStamps();
  return directory;
}

// A later line wins. One that cannot be read costs only the reading of its file.
void SyncedDirectory::ReadStamps() {
  const std::string text = ReadWholeFile(own_ / "files").value_or("");
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::vector<absl::string_view> words = absl::StrSplit(line, absl::MaxSplits(' ', 3));
    Stamp stamp{std::string(words[0])};
    if (words.size() == 4 && absl::SimpleAtoi(words[1], &stamp.size) && absl::SimpleAtoi(words[2], &stamp.time) &&
        IsShippedPath(words[3])) {
      stamps_[words[3]] = std::move(stamp);
    }
  }
}

SyncedDirectory::Stamp SyncedDirectory::StampOf(const fs::path& path, const std::string& hash) {
  std::error_code ignored;
  return {hash, fs::file_size(path, ignored),
          static_cast<int64_t>(fs::last_write_time(path, ignored).time_since_epoch().count())};
}

std::string SyncedDirectory::LineOf(const std::string& file, const Stamp& stamp) {
  return absl::StrCat(stamp.hash, " ", stamp.size, " ", stamp.time, " ", file, "\n");
}

absl::Status SyncedDirectory::Record(const std::string& file, const Stamp& stamp) {
  if (!log_.is_open()) {
    log_.open(own_ / "files", std::ios::app | std::ios::binary);
    // The last line may have been cut short.
    log_ << '\n';
  }
  changed_ = true;
  if (!(log_ << LineOf(file, stamp) << std::flush))
    return absl::ResourceExhaustedError((own_ / "files").string() + ": cannot be written. Is the disk full?");
  stamps_[file] = stamp;
  current_.insert(file);
  return absl::OkStatus();
}

absl::Status SyncedDirectory::CheckFolders(const std::string& file) {
  for (size_t end = file.find('/'); end != std::string::npos; end = file.find('/', end + 1)) {
    std::string folder = file.substr(0, end);
    if (plain_folders_.contains(folder)) continue;
    KEYREEL_RETURN_IF_ERROR(RefuseLink(path_ / folder));
    plain_folders_.insert(std::move(folder));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> SyncedDirectory::Look(const std::string& file) {
  current_.erase(file);
  KEYREEL_RETURN_IF_ERROR(CheckFolders(file));
  const fs::path path = path_ / file;
  std::error_code ignored;
  const fs::file_type type = fs::symlink_status(path, ignored).type();
  if (type == fs::file_type::not_found) return std::string();
  if (type == fs::file_type::symlink) KEYREEL_RETURN_IF_ERROR(RefuseLink(path));
  const auto recorded = stamps_.find(file);
  const Stamp now = StampOf(path, "");
  if (recorded == stamps_.end() || recorded->second.size != now.size || recorded->second.time != now.time)
    return DigestOfFile(path);
  current_.insert(file);
  return recorded->second.hash;
}

std::string SyncedDirectory::Recorded(const std::string& file) const {
  const auto recorded = stamps_.find(file);
  return recorded == stamps_.end() ? "" : recorded->second.hash;
}

std::vector<std::string> SyncedDirectory::RecordedFiles() const {
  std::vector<std::string> files;
  files.reserve(stamps_.size());
  for (const auto& [file, stamp] : stamps_) files.push_back(file);
  absl::c_sort(files);
  return files;
}

absl::Status SyncedDirectory::Keep(const std::string& file, const std::string& hash) {
  return current_.contains(file) ? absl::OkStatus() : Record(file, StampOf(path_ / file, hash));
}

fs::path SyncedDirectory::StagingPath(size_t number, const std::string& format) const {
  return own_ / "staged" / absl::StrCat(number, ".", format);
}

absl::Status SyncedDirectory::Place(const fs::path& staged, const std::string& file, const std::string& hash) {
  KEYREEL_RETURN_IF_ERROR(CheckFolders(file));
  const fs::path path = path_ / file;
  KEYREEL_RETURN_IF_ERROR(MakeFolder(path.parent_path()));
  KEYREEL_RETURN_IF_ERROR(Record(file, StampOf(staged, hash)));
  std::error_code error;
  fs::rename(staged, path, error);
  return Failure(path, "replaced", error);
}

absl::Status SyncedDirectory::Remove(const std::string& file) {
  KEYREEL_RETURN_IF_ERROR(CheckFolders(file));
  std::error_code error;
  fs::remove(path_ / file, error);
  KEYREEL_RETURN_IF_ERROR(Failure(path_ / file, "removed", error));
  Forget(file);
  // A folder that holds anything refuses.
  fs::path folder = fs::path(file).parent_path();
  while (!folder.empty() && fs::remove(path_ / folder, error)) folder = folder.parent_path();
  return absl::OkStatus();
}

void SyncedDirectory::Forget(const std::string& file) { changed_ = stamps_.erase(file) > 0 || changed_; }

absl::Status SyncedDirectory::Close() {
  std::error_code ignored;
  fs::remove_all(own_ / "staged", ignored);
  if (!changed_) return absl::OkStatus();
  log_.close();
  std::string text;
  for (const std::string& file : RecordedFiles()) text += LineOf(file, stamps_.at(file));
  return WriteText(own_ / "files", text);
}

}  // namespace keyreel
