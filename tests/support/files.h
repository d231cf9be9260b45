// Files for tests.
#pragma once

#include <filesystem>
#include <string>

namespace keyreel {

// A new folder that is removed with this object.
class TestDirectory {
 public:
  TestDirectory();
  TestDirectory(const TestDirectory&) = delete;
  TestDirectory& operator=(const TestDirectory&) = delete;
  ~TestDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  // Writes a file, making its folders, and gives its path.
  std::filesystem::path Write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

// The top of the repository.
std::filesystem::path SourceDirectory();

// The folder of real files: KEYREEL_CORPUS, or else ../shared/corpus. Empty if there is none, and a test that needs it
// then skips itself.
std::filesystem::path CorpusDirectory();

}  // namespace keyreel
