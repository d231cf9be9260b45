// The folder in which the gateway leaves an errand for keyreel-convert, and finds its report.
#pragma once

#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "keyreel/v1/manifest.pb.h"

namespace keyreel::errand {

// keyreel-convert errand FOLDER. It exits with 0 whenever it wrote a report, even one of an error.
inline constexpr const char* kCommand = "errand";
inline constexpr const char* kErrandName = "errand";
inline constexpr const char* kReportName = "report";
// Holds users' files and nothing else, as a reader may open whatever is beside its file.
inline constexpr const char* kFilesName = "files";
// Its exit status when an allocation fails.
inline constexpr int kOutOfMemoryStatus = 12;

absl::Status WriteMessage(const std::filesystem::path& path, const google::protobuf::Message& message);
absl::Status ReadMessage(const std::filesystem::path& path, google::protobuf::Message& message);

// Coded blobs in a folder, by digest, which either side adds to. Neither trusts what the other wrote.
class Pack {
 public:
  explicit Pack(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Calls `coded` for each of the manifest's digests that is not here yet.
  absl::Status Add(const v1::Manifest& manifest,
                   absl::FunctionRef<absl::StatusOr<std::string>(const std::string& digest)> coded) const;
  absl::StatusOr<std::string> Get(const std::string& digest) const;

 private:
  std::filesystem::path PathOf(const std::string& digest) const;

  std::filesystem::path folder_;
};

}  // namespace keyreel::errand
