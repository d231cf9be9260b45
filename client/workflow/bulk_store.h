// Storing what a command makes, be it one asset or a whole folder of them.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/workflow/batch.h"
#include "core/model/name_pool.h"

namespace keyreel {

// One asset that is ready to be stored.
struct PlannedUpload {
  // What errors name.
  std::string label;
  std::string name;
  Bundle bundle;
  UploadOptions options;
  // It is what a file gave, and so needs PrepareImport.
  bool imported = false;
  // Its name was made from a clip's, and gets a suffix if this run has used it.
  bool name_may_clash = false;
  // Whether the newest version that has its name is as good as storing it. May be empty.
  std::function<absl::StatusOr<bool>(Session&, const PlannedUpload&, const v1::VersionInfo&)> is_met_by;
  // There is nothing to store, and this is what to report.
  std::optional<v1::Receipt> settled;
};

PlannedUpload Settled(const v1::VersionInfo& info, v1::Outcome outcome = v1::OUTCOME_UNCHANGED);

// What one piece of work, such as a file, makes. Each may fail alone.
using Plan = std::vector<absl::StatusOr<PlannedUpload>>;
using Stored = std::vector<absl::StatusOr<v1::Receipt>>;

// Uploads go at once, but for any that might make a skeleton or a mesh, which waits for those before it. So names and
// reuse are as if they went one by one. Only the numbers in new assets' IDs may come in another order.
class BulkStore {
 public:
  BulkStore(std::string message, bool dry_run) : message_(std::move(message)), dry_run_(dry_run) {}

  // Gives the names, with a suffix and a warning for any that this run has used.
  std::vector<std::string> ClaimNames(Session& session, const std::vector<std::string>& wanted);

  // Stores what `plan` gives for each index, and calls `done` as RunBatch does. An upload's message, if it has one,
  // wins over the run's. Gives how many were not started.
  size_t Run(Session& session, const Batch& batch, const std::function<Plan(size_t, Session&)>& plan,
             const std::function<void(size_t, const Stored&)>& done);

 private:
  absl::Status StorePlan(Session& session, Plan plan, bool alone, WorkTurn& turn, Stored& stored);
  absl::StatusOr<v1::Receipt> Store(Session& session, PlannedUpload upload);
  void ShareUnmadeSkeleton(const Skeleton& skeleton, v1::Receipt& receipt);

  const std::string message_;
  const bool dry_run_;
  // These are used only in turn.
  NamePool names_;
  // Of the uploads that have found or made their skeleton and mesh.
  std::set<std::string> footings_;

  std::mutex unmade_mutex_;
  NamePool unmade_names_;
  // By their extent.
  std::multimap<double, std::pair<std::string, Skeleton>> unmade_skeletons_;
};

}  // namespace keyreel
