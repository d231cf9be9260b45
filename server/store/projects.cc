#include "server/store/projects.h"

#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {

absl::StatusOr<std::optional<int64_t>> FindProject(Transaction& transaction, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(const Rows rows,
                           transaction.Query("SELECT id FROM projects WHERE name_key = ?1", {Bytes{NameKey(name)}}));
  return rows.empty() ? std::nullopt : std::optional(rows[0].Integer(0));
}

absl::StatusOr<int64_t> FindOrAddProject(Transaction& transaction, absl::string_view name) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, FindProject(transaction, name));
  if (project) return *project;
  KEYREEL_ASSIGN_OR_RETURN(
      const Rows rows,
      transaction.Query("INSERT INTO projects (name_key) VALUES (?1) RETURNING id", {Bytes{NameKey(name)}}));
  return rows.front().Integer(0);
}

absl::Status RenameProject(Transaction& transaction, int64_t project, absl::string_view name) {
  return transaction.Run("UPDATE projects SET name_key = ?2 WHERE id = ?1", {project, Bytes{NameKey(name)}});
}

absl::StatusOr<v1::Project> GetProjectSettings(Transaction& transaction, int64_t project) {
  KEYREEL_ASSIGN_OR_RETURN(Rows rows,
                           transaction.Query("SELECT revision, settings FROM projects WHERE id = ?1", {project}));
  v1::Project found;
  if (rows.empty()) return found;
  found.set_revision(rows[0].Integer<uint32_t>(0));
  if (found.mutable_settings()->ParseFromString(rows[0].Take(1))) return found;
  return absl::DataLossError("the store is damaged: a project's settings are unreadable. Restore it from a backup.");
}

absl::Status SetProjectSettings(Transaction& transaction, int64_t project, const v1::Project& settings) {
  return transaction.Run("UPDATE projects SET revision = ?2, settings = ?3 WHERE id = ?1",
                         {project, settings.revision(), Bytes{settings.settings().SerializeAsString()}});
}

}  // namespace keyreel
