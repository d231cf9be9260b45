#include "tests/server/faulty_disk.h"

#include <fstream>
#include <map>
#include <string>
#include <utility>

#include <sqlite3.h>

namespace keyreel {
namespace {

struct OpenFile {
  std::string name;
  const sqlite3_io_methods* real = nullptr;
  sqlite3_io_methods patched{};
};

struct State {
  sqlite3_vfs* real = nullptr;
  sqlite3_vfs patched{};
  std::map<sqlite3_file*, OpenFile> open;
  std::map<std::string, std::string> synced;
  int operations_left = -1;
  int code = SQLITE_OK;
  bool failed = false;
};

State& state() {
  static State state;
  return state;
}

std::string NameOf(const char* path) { return std::filesystem::path(path).filename().string(); }

bool Fails() {
  if (state().operations_left == 0) return state().failed = true;
  if (state().operations_left > 0) --state().operations_left;
  return false;
}

int Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  return Fails() ? state().code : state().open.at(file).real->xWrite(file, bytes, size, offset);
}

int Sync(sqlite3_file* file, int /*flags*/) {
  if (Fails()) return state().code;
  const OpenFile& open = state().open.at(file);
  sqlite3_int64 size = 0;
  open.real->xFileSize(file, &size);
  std::string& bytes = state().synced[open.name];
  bytes.resize(size);
  return size == 0 ? SQLITE_OK : open.real->xRead(file, bytes.data(), static_cast<int>(size), 0);
}

int Open(sqlite3_vfs* /*vfs*/, const char* path, sqlite3_file* file, int flags, int* out_flags) {
  const int code = state().real->xOpen(state().real, path, file, flags, out_flags);
  if (code != SQLITE_OK || path == nullptr) return code;
  OpenFile& open = state().open[file] = {NameOf(path), file->pMethods, *file->pMethods};
  open.patched.xWrite = Write;
  open.patched.xSync = Sync;
  file->pMethods = &open.patched;
  return code;
}

int Delete(sqlite3_vfs* /*vfs*/, const char* path, int sync_directory) {
  state().synced.erase(NameOf(path));
  return state().real->xDelete(state().real, path, sync_directory);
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

void FaultyDisk::FailAfter(int operations, int code) {
  state().operations_left = operations;
  state().code = code;
}

bool FaultyDisk::Mend() {
  state().operations_left = -1;
  return std::exchange(state().failed, false);
}

void FaultyDisk::CopySurvivors(const std::filesystem::path& directory) {
  std::filesystem::create_directories(directory);
  for (const auto& [name, bytes] : state().synced) std::ofstream(directory / name, std::ios::binary) << bytes;
}

}  // namespace keyreel
