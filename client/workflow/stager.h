// Putting assets in groups, so that each is changed after those that it uses.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "absl/functional/function_ref.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel {

class Stager {
 public:
  // `pins` are what ListUses gives for it.
  void Add(const v1::VersionInfo& asset, const std::vector<v1::Pin>& pins);

  bool done() const { return waiting_.empty(); }
  // Whether it uses itself, through assets that are in no stage yet.
  bool InRing(const v1::VersionInfo& asset) const;

  // Each makes a stage of some of those that are in none, in the order of adding, or gives false if there are none.
  bool Stage(absl::FunctionRef<bool(const v1::VersionInfo&)> wanted);
  // Those that use only what is staged, or was never added.
  bool StageFree();
  bool StageRest();

  const std::vector<std::vector<v1::VersionInfo>>& stages() const { return stages_; }

 private:
  std::vector<v1::VersionInfo> waiting_;
  // By the number of each of those, the numbers that it pins.
  std::map<int64_t, std::set<int64_t>> uses_;
  std::vector<std::vector<v1::VersionInfo>> stages_;
};

}  // namespace keyreel
