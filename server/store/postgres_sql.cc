#include "server/store/postgres_sql.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace keyreel {

std::string ForPostgres(absl::string_view sql) {
  std::string result;
  while (!sql.empty()) {
    const bool bytes = absl::ConsumePrefix(&sql, "x'");
    if (bytes || absl::ConsumePrefix(&sql, "'")) {
      const absl::string_view inside = sql.substr(0, sql.find('\''));
      absl::StrAppend(&result, bytes ? "'\\x" : "'", inside, bytes ? "'::bytea" : "'");
      sql.remove_prefix(std::min(inside.size() + 1, sql.size()));
    } else if (!absl::ConsumePrefix(&sql, "CROSS ")) {
      const bool hint = sql.size() > 1 && sql[0] == '+' && absl::ascii_isalpha(sql[1]);
      if (!hint) result += sql[0] == '?' ? '$' : sql[0];
      sql.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace keyreel
