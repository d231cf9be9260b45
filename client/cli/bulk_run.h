// How a command that works on many things tells of its progress, its failures and its end.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/json.h"
#include "client/workflow/batch.h"

namespace keyreel {

void DefineJobs(Flags& flags, std::optional<uint32_t>& jobs);

class BulkRun {
 public:
  explicit BulkRun(Console& console) : console_(console) {}

  // Adds that many to what there is to do. From then on, Ctrl-C lets what is under way finish, and stops the rest.
  void Expect(size_t count);
  bool started() const { return started_; }
  Batch BatchOf(size_t count, std::optional<uint32_t> jobs) const;

  // One of those is over.
  void Step();
  // For the summary, such as "changed".
  void Count(const std::string& outcome) { ++outcomes_[outcome]; }
  // `item` is the file, the asset or the line.
  void Fail(const std::string& item, const absl::Status& status);

  bool failed() const { return !failures_.empty(); }
  // Whether there is no use in going on.
  bool stopped() const;

  // Adds "failed" and "untried".
  Json WithFailures(Json result) const;

  // Gives the summary: as a note if all went well, and otherwise as the error.
  absl::Status Finish() const;

 private:
  Console& console_;
  bool started_ = false;
  bool stopped_ = false;
  bool only_conflicts_ = true;
  size_t expected_ = 0;
  size_t done_ = 0;
  std::map<std::string, size_t> outcomes_;
  std::vector<Json> failures_;
};

}  // namespace keyreel
