#include "client/workflow/stager.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "client/workflow/shipment.h"

namespace keyreel {

void Stager::Add(const v1::VersionInfo& asset, const std::vector<v1::Pin>& pins) {
  waiting_.push_back(asset);
  std::set<int64_t>& used = uses_[AssetNumber(asset.id())];
  for (const v1::Pin& pin : pins) used.insert(AssetNumber(pin.pinned()));
}

bool Stager::InRing(const v1::VersionInfo& asset) const {
  const int64_t number = AssetNumber(asset.id());
  std::set<int64_t> seen;
  for (std::vector<int64_t> next = {number}; !next.empty();) {
    const auto found = uses_.find(next.back());
    next.pop_back();
    if (found == uses_.end()) continue;
    for (const int64_t used : found->second) {
      if (seen.insert(used).second) next.push_back(used);
    }
  }
  return seen.contains(number);
}

bool Stager::Stage(absl::FunctionRef<bool(const v1::VersionInfo&)> wanted) {
  const auto rest = std::stable_partition(waiting_.begin(), waiting_.end(), wanted);
  if (rest == waiting_.begin()) return false;
  stages_.emplace_back(waiting_.begin(), rest);
  waiting_.erase(waiting_.begin(), rest);
  for (const v1::VersionInfo& asset : stages_.back()) uses_.erase(AssetNumber(asset.id()));
  return true;
}

bool Stager::StageFree() {
  return Stage([this](const v1::VersionInfo& asset) {
    return absl::c_none_of(uses_.at(AssetNumber(asset.id())), [this](int64_t used) { return uses_.contains(used); });
  });
}

bool Stager::StageRest() {
  return Stage([](const v1::VersionInfo& /*asset*/) { return true; });
}

}  // namespace keyreel
