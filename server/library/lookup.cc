#include "server/library/lookup.h"

#include "core/model/messages.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/store/trash.h"

namespace keyreel {
namespace {

std::string IdOf(Pin pin) { return pin ? VersionId(pin.asset, pin.version) : ""; }

absl::Status InTrash(absl::string_view what, absl::string_view id) {
  return absl::NotFoundError(absl::StrCat(what, " is in the trash. Bring it back with keyreel restore ", id, "."));
}

absl::Status NoSuchAsset(const Visit& visit, const AssetId& id) {
  if (id.kind == AssetId::Kind::kNumber) {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, FindErased(visit.transaction, id.number));
    if (project && visit.caller.RoleIn(*project) >= v1::ROLE_READER) {
      return absl::NotFoundError(
          absl::StrCat(id.ToString(), " was purged. Only a backup or an archive from before that has it."));
    }
    return absl::NotFoundError(absl::StrCat(id.ToString(), " does not exist on this server. Check the ID."));
  }
  KEYREEL_RETURN_IF_ERROR(RequireByName(visit, id.text, v1::ROLE_READER).status());
  KEYREEL_ASSIGN_OR_RETURN(const auto under, ListHeads(visit.transaction, {.folder = id.text, .limit = 1}));
  if (under.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const auto trash, ListTrashRows(visit.transaction, {.folder = id.text, .limit = 1}));
    if (!trash.empty()) return InTrash(Quoted(id.text), Quoted(id.text));
    return absl::NotFoundError(absl::StrCat("no asset is named ", Quoted(id.text), ". List the assets to find it."));
  }
  return absl::NotFoundError(
      absl::StrCat(Quoted(id.text), " is a folder. Name an asset in it, such as ", Quoted(under[0].asset.name), "."));
}

}  // namespace

absl::StatusOr<VersionRow> LookUpVersion(const Visit& visit, const AssetId& id) {
  if (id.temporary()) return Invalid(id.ToString(), " is temporary, so it has no name or versions. Upload it first.");
  KEYREEL_ASSIGN_OR_RETURN(std::optional<VersionRow> head, id.kind == AssetId::Kind::kName
                                                               ? FindHead(visit.transaction, id.text)
                                                               : FindVersion(visit.transaction, {id.number, 0}));
  if (!head) return NoSuchAsset(visit, id);
  const std::string given = id.kind == AssetId::Kind::kName ? id.text : id.ToString();
  KEYREEL_RETURN_IF_ERROR(Require(visit, head->asset.project, v1::ROLE_READER, given));
  if (head->asset.trashed) return InTrash(absl::StrCat(given, " (", head->asset.name, ")"), VersionId(id.number, 0));
  if (!id.label.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const LabelRow label, LookUpLabel(visit, head->asset, id.label));
    return GetVersion(visit.transaction, {head->asset.id, label.version});
  }
  if (id.version > head->version) {
    return absl::NotFoundError(
        absl::StrCat(head->asset.name, " has no version ", id.version, ". Its newest is ", head->version, "."));
  }
  if (id.version == 0 || id.version == head->version) return *std::move(head);
  return GetVersion(visit.transaction, {head->asset.id, id.version});
}

absl::StatusOr<VersionRow> LookUpVersion(const Visit& visit, absl::string_view id) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId parsed, ParseId(id));
  return LookUpVersion(visit, parsed);
}

absl::StatusOr<TemporaryRow> LookUpTemporary(const Visit& visit, const AssetId& id) {
  KEYREEL_ASSIGN_OR_RETURN(std::optional<TemporaryRow> row, FindTemporary(visit.transaction, id.ToString(), visit.now));
  if (row) return *std::move(row);
  return absl::NotFoundError(
      absl::StrCat(id.ToString(), " has expired, or was never on this server. Ask its owner to register it again."));
}

absl::StatusOr<LabelRow> LookUpLabel(const Visit& visit, const AssetRow& asset, absl::string_view label) {
  KEYREEL_ASSIGN_OR_RETURN(std::optional<LabelRow> row, FindLabel(visit.transaction, asset.id, label));
  if (row) return *std::move(row);
  return absl::NotFoundError(
      absl::StrCat(asset.name, " has no label ", Quoted(label), ". List its labels to see those it has."));
}

std::string WhoAndWhen(const Visit& visit, const std::string& user, absl::Time time) {
  return absl::StrCat(user, user.empty() ? "" : ", ", FormatSpan(visit.now - time), " ago");
}

v1::VersionInfo InfoOf(const Visit& visit, const VersionRow& row) {
  v1::VersionInfo info;
  info.set_id(IdOf(row.pin()));
  info.set_name(row.asset.name);
  info.set_type(row.asset.type);
  info.set_version(row.version);
  info.set_digest(Hex(row.digest));
  *info.mutable_create_time() = ToMessage(row.create_time);
  *info.mutable_provenance() = row.provenance;
  info.set_skeleton(IdOf(row.skeleton));
  info.set_mesh(IdOf(row.mesh));
  info.set_duration(row.duration);
  info.set_store(visit.store.identity());
  return info;
}

v1::VersionInfo InfoOf(const Visit& visit, const TemporaryRow& row) {
  v1::VersionInfo info;
  info.set_id(row.id);
  info.set_type(row.type);
  info.set_version(row.revision);
  info.set_digest(Hex(row.digest));
  *info.mutable_create_time() = ToMessage(row.create_time);
  *info.mutable_expire_time() = ToMessage(row.expire_time);
  info.set_duration(row.duration);
  info.set_store(visit.store.identity());
  return info;
}

absl::StatusOr<v1::VersionInfo> DescribeId(const Visit& visit, absl::string_view id) {
  KEYREEL_ASSIGN_OR_RETURN(const AssetId parsed, ParseId(id));
  if (parsed.temporary()) {
    KEYREEL_ASSIGN_OR_RETURN(const TemporaryRow row, LookUpTemporary(visit, parsed));
    return InfoOf(visit, row);
  }
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, LookUpVersion(visit, parsed));
  return InfoOf(visit, row);
}

absl::StatusOr<Skeleton> GetSkeleton(Transaction& transaction, Pin pin) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(transaction, pin));
  absl::StatusOr<Skeleton> skeleton = FromMessage(manifest.skeleton().skeleton());
  if (skeleton.ok()) return skeleton;
  return absl::DataLossError(absl::StrCat("the store is damaged: ", IdOf(pin), ": ", skeleton.status().message()));
}

}  // namespace keyreel
