#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#else
#include <sys/mount.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr size_t kWriteBufferBytes = size_t{1} << 18;
constexpr size_t kScratchMemoryBytes = size_t{1} << 22;

std::string Cause() { return std::generic_category().message(errno); }

absl::Status WriteError(const fs::path& path) {
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
    return absl::ResourceExhaustedError(
        absl::StrCat(path.string(), ": the disk is full (", Cause(), "). Free some space and try again."));
  }
  const char* way_out = errno == ENOENT ? " Make its folder first." : "";
  return absl::FailedPreconditionError(absl::StrCat(path.string(), ": cannot be written (", Cause(), ").", way_out));
}

absl::Status WriteAll(int handle, absl::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(handle, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return WriteError(path);
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status ReadAll(int handle, uint64_t offset, std::string& bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(handle, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return absl::DataLossError(absl::StrCat("cannot be read (", Cause(), ")."));
    if (got == 0) return absl::DataLossError("it shrank while it was being read. Try again once it is saved.");
    done += got;
  }
  return absl::OkStatus();
}

fs::path DirectoryOf(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : fs::path("."); }

fs::path TemporaryName(const fs::path& directory) {
  std::random_device random;
  return directory / absl::StrCat(".keyreel-", absl::Hex(random()), absl::Hex(random()), ".tmp");
}

// Opens a new file in `directory`. Where the system allows, it has no name, so that even a killed process leaves
// nothing behind; otherwise `name` is set.
int OpenTemporary(const fs::path& directory, fs::path& name) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) == 0) {
    const int handle = open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (handle >= 0) return handle;
  }
#endif
  name = TemporaryName(directory);
  return open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
}

}  // namespace

absl::StatusOr<std::unique_ptr<InputFile>> InputFile::Open(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const int handle = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (handle < 0) {
    if (errno == ENOENT) return absl::NotFoundError(absl::StrCat(path.string(), ": there is no such file."));
    return absl::FailedPreconditionError(absl::StrCat(path.string(), ": cannot be opened (", Cause(), ")."));
  }
  struct stat info {};
  const bool regular = fstat(handle, &info) == 0 && S_ISREG(info.st_mode);
  std::unique_ptr<InputFile> file(new InputFile(handle, info.st_size));
  if (!regular) return Invalid(path.string(), ": is ", S_ISDIR(info.st_mode) ? "a folder, " : "", "not a file.");
  return file;
}

InputFile::~InputFile() { close(handle_); }

absl::Status InputFile::ReadInto(uint64_t offset, std::string& bytes) const { return ReadAll(handle_, offset, bytes); }

absl::StatusOr<std::string> ReadWholeFile(const fs::path& path) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  return About(path.string(), file->Read(0, file->size()));
}

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const fs::path& path) {
  std::unique_ptr<OutputFile> file(new OutputFile);
  std::error_code error;
  file->path_ = fs::is_symlink(path, error) && fs::exists(path, error) ? fs::canonical(path, error) : path;
  struct stat old {};
  const bool replaces = stat(file->path_.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) return Invalid(path.string(), ": is not a file, so it is not replaced.");
  file->handle_ = OpenTemporary(DirectoryOf(file->path_), file->temporary_);
  if (file->handle_ < 0) return WriteError(path);
  if (replaces) fchmod(file->handle_, old.st_mode & 0777);
  return file;
}

OutputFile::~OutputFile() {
  if (handle_ < 0) return;
  close(handle_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status OutputFile::Write(absl::string_view bytes) {
  if (buffer_.size() + bytes.size() > kWriteBufferBytes) KEYREEL_RETURN_IF_ERROR(Flush());
  if (bytes.size() > kWriteBufferBytes) return WriteAll(handle_, bytes, path_);
  buffer_.append(bytes.data(), bytes.size());
  return absl::OkStatus();
}

absl::Status OutputFile::Flush() {
  absl::Status status = WriteAll(handle_, buffer_, path_);
  buffer_.clear();
  return status;
}

absl::Status OutputFile::Commit(Durability durability) {
  KEYREEL_RETURN_IF_ERROR(Flush());
  const bool synced = durability == Durability::kSynced;
  if (synced && fsync(handle_) != 0) return WriteError(path_);
  if (temporary_.empty()) {
    temporary_ = TemporaryName(DirectoryOf(path_));
    const std::string link = absl::StrCat("/proc/self/fd/", handle_);
    if (linkat(AT_FDCWD, link.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) return WriteError(path_);
  }
  if (rename(temporary_.c_str(), path_.c_str()) != 0) return WriteError(path_);
  temporary_.clear();
  return synced ? SyncDirectory(DirectoryOf(path_)) : absl::OkStatus();
}

ScratchFile::~ScratchFile() {
  if (handle_ >= 0) close(handle_);
}

absl::Status ScratchFile::Write(absl::string_view bytes) {
  if (handle_ < 0 && size_ + bytes.size() > kScratchMemoryBytes) {
    fs::path name;
    handle_ = OpenTemporary(directory_, name);
    if (handle_ < 0) return WriteError(directory_);
    if (!name.empty()) unlink(name.c_str());
    KEYREEL_RETURN_IF_ERROR(WriteAll(handle_, std::exchange(memory_, {}), directory_));
  }
  if (handle_ < 0) {
    memory_.append(bytes.data(), bytes.size());
  } else {
    KEYREEL_RETURN_IF_ERROR(WriteAll(handle_, bytes, directory_));
  }
  size_ += bytes.size();
  return absl::OkStatus();
}

absl::Status ScratchFile::ReadInto(uint64_t offset, std::string& bytes) const {
  if (handle_ >= 0) return ReadAll(handle_, offset, bytes);
  memory_.copy(bytes.data(), bytes.size(), offset);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<FileLock>> FileLock::Acquire(const fs::path& path) { return Lock(path, true); }

absl::StatusOr<std::unique_ptr<FileLock>> FileLock::TryAcquire(const fs::path& path) { return Lock(path, false); }

absl::StatusOr<std::unique_ptr<FileLock>> FileLock::Lock(const fs::path& path, bool wait) {
  const int handle = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (handle < 0) return WriteError(path);
  std::unique_ptr<FileLock> lock(new FileLock(handle));
  while (flock(handle, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
    if (errno == EINTR) continue;
    if (errno != EWOULDBLOCK) return WriteError(path);
    return absl::AlreadyExistsError(ReadWholeFile(path).value_or(""));
  }
  // The holder's name is only a courtesy: a full disk must not stop the lock.
  if (!wait && ftruncate(handle, 0) == 0) WriteAll(handle, absl::StrCat("process ", getpid()), path).IgnoreError();
  return lock;
}

FileLock::~FileLock() { close(handle_); }

absl::Status CreatePrivateDirectories(const fs::path& path) {
  fs::path partial;
  for (const fs::path& part : path) {
    partial /= part;
    std::error_code error;
    if (fs::is_directory(partial, error)) continue;
    if (mkdir(partial.c_str(), 0700) != 0 && !(errno == EEXIST && fs::is_directory(partial, error))) {
      return WriteError(partial);
    }
    KEYREEL_RETURN_IF_ERROR(SyncDirectory(DirectoryOf(partial)));
  }
  return absl::OkStatus();
}

absl::Status SyncDirectory(const fs::path& path) {
  const int handle = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // A directory that may be written but not listed cannot be synced, and nor can some file systems' directories.
  if (handle < 0) return errno == EACCES ? absl::OkStatus() : WriteError(path);
  absl::Status status = fsync(handle) == 0 || errno == EINVAL ? absl::OkStatus() : WriteError(path);
  close(handle);
  return status;
}

bool IsOnNetworkFileSystem(const fs::path& path) {
  struct statfs info {};
  if (statfs(path.c_str(), &info) != 0) return false;
#ifdef __linux__
  // NFS, SMB, CIFS, SMB2, Ceph, AFS, kAFS, 9P, Coda and Lustre.
  constexpr std::array<uint32_t, 10> kRemote = {0x6969,     0x517B,     0xFF534D42, 0xFE534D42, 0x00C36400,
                                                0x5346414F, 0x6B414653, 0x01021997, 0x73757245, 0x0BD00BD0};
  return std::find(kRemote.begin(), kRemote.end(), static_cast<uint32_t>(info.f_type)) != kRemote.end();
#else
  return (info.f_flags & MNT_LOCAL) == 0;
#endif
}

}  // namespace keyreel
