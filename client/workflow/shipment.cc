#include "client/workflow/shipment.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "absl/algorithm/container.h"
#include "core/formats/shipping/character.h"
#include "core/model/id.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Each has its asset's name, type and store, and the ID of the version to ship.
absl::StatusOr<std::vector<v1::VersionInfo>> ListVersions(Session& session, const std::string& folder,
                                                          const std::string& label) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const ListOptions options{.call = session.WithProgress(folder)};
  if (label.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(Page<v1::VersionInfo> page, client.ListAssets(folder, options));
    return std::move(page.items);
  }
  v1::SearchQuery query;
  query.set_folder(folder);
  query.set_label(label);
  KEYREEL_ASSIGN_OR_RETURN(Page<v1::SearchHit> hits, client.Search(query, options));
  const std::string key = NameKey(label);
  std::vector<v1::VersionInfo> infos;
  for (v1::SearchHit& hit : hits.items) {
    const auto found = absl::c_find_if(hit.labels(), [&](const v1::Label& it) { return NameKey(it.name()) == key; });
    if (found != hit.labels().end()) infos.emplace_back(std::move(*hit.mutable_info())).set_id(found->id());
  }
  return infos;
}

// An asset may spell the folder in another case, and so in another number of bytes. One that is the folder keeps its
// last part.
std::string RestOf(absl::string_view name, absl::string_view folder) {
  for (auto parts = absl::c_count(folder, '/') + 1; parts > 0; --parts) name.remove_prefix(name.find('/') + 1);
  return std::string(name);
}

}  // namespace

absl::StatusOr<Shipment> ListShipment(Session& session, const std::string& folder, const std::string& label,
                                      bool every_type) {
  const absl::StatusOr<std::string> normal = NormalizeFolder(folder);
  if (!normal.ok()) return UsageError(normal.status().message());
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::VersionInfo> infos, ListVersions(session, *normal, label));
  Shipment shipment{.folder = *normal};
  std::set<std::string> left_out;
  for (const v1::VersionInfo& info : infos) {
    if (info.type() == v1::ASSET_TYPE_SKELETON || info.type() == v1::ASSET_TYPE_MESH) continue;
    if (every_type || IsShipped(info.type())) {
      shipment.store = info.store();
      shipment.versions.push_back({RestOf(info.name(), *normal), info.id()});
    } else {
      left_out.insert(info.name());
    }
  }
  if (!left_out.empty()) {
    session.Note(absl::StrCat("Left out ", ListNames(left_out),
                              ": only clips, composites and montages are shipped. keyreel bake makes a clip."));
  }
  absl::c_stable_sort(shipment.versions, [](const auto& a, const auto& b) { return a.name < b.name; });
  return shipment;
}

absl::Status NothingToShip(const std::string& folder, const std::string& label) {
  return absl::NotFoundError(absl::StrCat("no clip in ", Quoted(folder),
                                          label.empty() ? " was found" : " has the label " + Quoted(label),
                                          ". List the folder to see what it holds."));
}

int64_t AssetNumber(const std::string& id) { return ParseId(id).value_or(AssetId()).number; }

bool StopsShipping(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsUnauthenticated(status) || absl::IsResourceExhausted(status) ||
         absl::IsCancelled(status);
}

size_t MakeInOrder(size_t count, const std::function<void(size_t)>& make, const std::function<bool(size_t)>& take) {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<bool> made(count);
  size_t started = 0;
  size_t limit = count;
  const auto work = [&] {
    for (std::unique_lock lock(mutex); started < limit; changed.notify_one()) {
      const size_t index = started++;
      lock.unlock();
      make(index);
      lock.lock();
      made[index] = true;
    }
  };
  // More than the cores, as each also waits for the server and the disk.
  std::vector<std::jthread> workers(std::min<size_t>(count, std::thread::hardware_concurrency() + 2));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  std::unique_lock lock(mutex);
  for (size_t index = 0; index < limit; ++index) {
    changed.wait(lock, [&] { return static_cast<bool>(made[index]); });
    lock.unlock();
    const bool go_on = take(index);
    lock.lock();
    if (!go_on) limit = started;
  }
  return limit;
}

}  // namespace keyreel
