#include "tests/server/places.h"

#include "core/model/sha256.h"
#include "core/platform/process.h"
#include "server/store/postgres_connection.h"
#include "tests/support/matchers.h"

namespace keyreel {

bool OnCluster() { return !EnvironmentVariable("KEYREEL_TEST_CLUSTER").empty(); }

StorePlace NewPlace(const std::filesystem::path& directory) {
  if (!OnCluster()) return {directory};
  const std::string name = "t" + Hex(RandomBytes(8));
  // libpq takes the rest from the PG* variables.
  const std::string url = "postgresql://?options=-csearch_path%3D" + name;
  Must(Must(PostgresConnection::Open(url, absl::Minutes(1)))->RunScript("CREATE SCHEMA " + name));
  return {.directory = directory,
          .postgres = {.url = url},
          .bucket = {.url = "s3://keyreel/" + name,
                     .endpoint = EnvironmentVariable("AWS_ENDPOINT_URL"),
                     .access_key = EnvironmentVariable("AWS_ACCESS_KEY_ID"),
                     .secret_key = EnvironmentVariable("AWS_SECRET_ACCESS_KEY")},
          .largest_unpacked = 0};
}

int64_t Number(Database& database, const std::string& sql) {
  return Must(database.Get(Database::Access::kRead, [&](Transaction& it) { return it.Query(sql, {}); }))
      .at(0)
      .Integer(0);
}

}  // namespace keyreel
