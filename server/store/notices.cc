#include "server/store/notices.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr size_t kMostNotices = 1000;

NoticePlace PlaceOf(const Row& row) { return {row.Integer(0), row.Real(1)}; }

Notice ToNotice(Row& row) {
  Notice notice{.any_asset = row.Integer<bool>(3),
                .access = row.Integer<bool>(4),
                .journal = row.Integer<bool>(5),
                .live_id = row.Take(6)};
  const std::string assets = row.Take(2);
  for (const absl::string_view asset : absl::StrSplit(assets, ',', absl::SkipEmpty())) {
    notice.any_asset |= !absl::SimpleAtoi(asset, &notice.assets.emplace_back());
  }
  return notice;
}

}  // namespace

absl::Status AddNotice(Transaction& transaction, const Notice& notice) {
  if (notice.assets.empty() && !notice.any_asset && !notice.access && !notice.journal && notice.live_id.empty()) {
    return absl::OkStatus();
  }
  return transaction.Run(
      R"(
    INSERT INTO notices (id, assets, any_asset, access, journal, live_id)
    SELECT coalesce(max(id), 0) + 1, ?1, ?2, ?3, ?4, ?5 FROM notices)",
      {absl::StrJoin(notice.assets, ","), notice.any_asset, notice.access, notice.journal, notice.live_id});
}

absl::StatusOr<std::vector<Notice>> ReadNotices(Transaction& transaction, NoticePlace& place) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows, transaction.Query(R"(
    SELECT id, nonce, assets, any_asset, access, journal, live_id FROM notices WHERE id >= ?1 ORDER BY id LIMIT 1000)",
                                                        {place.id}));
  std::vector<Notice> notices;
  if (!rows.empty() && rows.size() < kMostNotices && rows[0].Integer(0) == place.id && rows[0].Real(1) == place.nonce) {
    for (Row& row : absl::MakeSpan(rows).subspan(1)) notices.push_back(ToNotice(row));
  } else {
    KEYREEL_ASSIGN_OR_RETURN(rows, transaction.Query("SELECT id, nonce FROM notices ORDER BY id DESC LIMIT 1", {}));
    notices.push_back({.any_asset = true, .access = true, .journal = true, .any_live_id = true});
  }
  if (!rows.empty()) place = PlaceOf(rows.back());
  return notices;
}

absl::Status ForgetOldNotices(Transaction& transaction) {
  return transaction.Run("DELETE FROM notices WHERE id < (SELECT max(id) FROM notices) - ?1", {kMostNotices});
}

}  // namespace keyreel
