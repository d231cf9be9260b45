#include "tests/server/faulty_disk.h"

#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <sqlite3.h>
#include <sys/stat.h>

namespace keyreel {
namespace {

namespace fs = std::filesystem;
using Fault = FaultyDisk::Fault;

enum class Step { kRead, kWrite, kOther };

struct OpenFile {
  ino_t inode = 0;
  const sqlite3_io_methods* real = nullptr;
  sqlite3_io_methods patched{};
};

struct State {
  sqlite3_vfs* real = nullptr;
  sqlite3_vfs patched{};
  std::map<sqlite3_file*, OpenFile> open;
  // By inode, which a file keeps when it is renamed.
  std::map<ino_t, std::string> synced;
  int steps_left = -1;
  Fault fault = Fault::kError;
  bool struck = false;
};

std::mutex mutex;

State& state() {
  static State state;
  return state;
}

ino_t InodeOf(const char* path) {
  struct stat info {};
  return stat(path, &info) == 0 ? info.st_ino : 0;
}

bool Fails(Step step) {
  State& disk = state();
  if (disk.fault == Fault::kFull ? step != Step::kWrite : disk.fault == Fault::kPowerCut && step == Step::kRead) {
    return false;
  }
  const bool fails = disk.steps_left == 0;
  if (disk.steps_left > 0 || (fails && disk.fault == Fault::kError)) --disk.steps_left;
  disk.struck |= fails;
  return fails;
}

int Read(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
  const std::lock_guard lock(mutex);
  return Fails(Step::kRead) ? SQLITE_IOERR_READ : state().open.at(file).real->xRead(file, bytes, size, offset);
}

int Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const std::lock_guard lock(mutex);
  if (Fails(Step::kWrite)) return state().fault == Fault::kFull ? SQLITE_FULL : SQLITE_IOERR_WRITE;
  return state().open.at(file).real->xWrite(file, bytes, size, offset);
}

int Truncate(sqlite3_file* file, sqlite3_int64 size) {
  const std::lock_guard lock(mutex);
  return Fails(Step::kOther) ? SQLITE_IOERR_TRUNCATE : state().open.at(file).real->xTruncate(file, size);
}

int Remember(sqlite3_file* file) {
  const OpenFile& open = state().open.at(file);
  sqlite3_int64 size = 0;
  open.real->xFileSize(file, &size);
  std::string& bytes = state().synced[open.inode];
  bytes.resize(size);
  return size == 0 ? SQLITE_OK : open.real->xRead(file, bytes.data(), static_cast<int>(size), 0);
}

int Sync(sqlite3_file* file, int /*flags*/) {
  const std::lock_guard lock(mutex);
  return Fails(Step::kOther) ? SQLITE_IOERR_FSYNC : Remember(file);
}

int Open(sqlite3_vfs* /*vfs*/, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  const std::lock_guard lock(mutex);
  const bool created = path != nullptr && InodeOf(path) == 0;
  const int code = state().real->xOpen(state().real, path, file, flags, out_flags);
  if (code != SQLITE_OK || path == nullptr) return code;
  OpenFile& open = state().open[file] = {InodeOf(path), file->pMethods, *file->pMethods};
  open.patched.xRead = Read;
  open.patched.xWrite = Write;
  open.patched.xTruncate = Truncate;
  open.patched.xSync = Sync;
  file->pMethods = &open.patched;
  // A file from before this disk counts as synced, and a new one may have a deleted one's inode.
  return created || !state().synced.contains(open.inode) ? Remember(file) : SQLITE_OK;
}

int Delete(sqlite3_vfs* /*vfs*/, const char* path, int /*sync_directory*/) {
  const std::lock_guard lock(mutex);
  return Fails(Step::kOther) ? SQLITE_IOERR_DELETE : state().real->xDelete(state().real, path, 0);
}

}  // namespace

FaultyDisk::FaultyDisk() {
  state() = {.real = sqlite3_vfs_find(nullptr)};
  sqlite3_vfs& patched = state().patched = *state().real;
  patched.zName = "faulty";
  patched.xOpen = Open;
  patched.xDelete = Delete;
  sqlite3_vfs_register(&patched, 1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_register(state().real, 1);
  sqlite3_vfs_unregister(&state().patched);
}

void FaultyDisk::FailAfter(int steps, Fault fault) {
  const std::lock_guard lock(mutex);
  state().steps_left = steps;
  state().fault = fault;
}

bool FaultyDisk::Mend() {
  const std::lock_guard lock(mutex);
  state().steps_left = -1;
  return std::exchange(state().struck, false);
}

void FaultyDisk::CopySurvivors(const fs::path& from, const fs::path& to) {
  const std::lock_guard lock(mutex);
  fs::create_directories(to);
  for (const fs::path& path : fs::directory_iterator(from)) {
    const auto bytes = state().synced.find(InodeOf(path.c_str()));
    if (bytes == state().synced.end() || path.string().ends_with("-shm") || path.filename() == "lock") continue;
    if (fs::is_regular_file(path)) std::ofstream(to / path.filename(), std::ios::binary) << bytes->second;
  }
}

}  // namespace keyreel
