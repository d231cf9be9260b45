#include "tests/support/files.h"

#include <fstream>

#include "core/model/sha256.h"
#include "core/platform/process.h"

namespace keyreel {

namespace fs = std::filesystem;

TestDirectory::TestDirectory() : path_(fs::temp_directory_path() / ("keyreel-test-" + Hex(RandomBytes(8)))) {
  fs::create_directory(path_);
}

TestDirectory::~TestDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TestDirectory::Write(const std::string& name, const std::string& bytes) const {
  fs::path path = path_ / name;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

fs::path SourceDirectory() { return KEYREEL_SOURCE_DIR; }

fs::path CorpusDirectory() {
  fs::path corpus = EnvironmentVariable("KEYREEL_CORPUS");
  if (corpus.empty()) corpus = SourceDirectory().parent_path() / "shared" / "corpus";
  return fs::is_directory(corpus) ? corpus : fs::path();
}

}  // namespace keyreel
