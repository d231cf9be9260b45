#include "server/store/search_index.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/store/catalog.h"
#include "server/store/labels.h"
#include "server/store/notes.h"
#include "server/store/search_words.h"

namespace keyreel {
namespace {

// Of an asset's distinct event names, together.
constexpr size_t kEventBytes = 8192;
// Of all its words' terms. PostgreSQL takes a megabyte, which only text that is made for it comes near.
constexpr size_t kWordTermBytes = 800000;
// What one call of FindMatches may pass over.
constexpr size_t kMostMisses = 500;

// What differs between FTS5 and PostgreSQL's text search.
struct SearchSql {
  const char* quote;
  const char* either;
  const char* both;
  const char* put;
  const char* find;
};

const SearchSql& SqlFor(const Transaction& transaction) {
  static constexpr SearchSql kSqlite{"\"", " OR ", " AND ", R"(
    REPLACE INTO search (rowid, duration, terms) SELECT ?1, ?2, ?3
    WHERE NOT EXISTS (SELECT 1 FROM search WHERE rowid = ?1 AND duration = ?2 AND terms = ?3))",
                                     R"(
    SELECT a.id, a.name_key < x'ff' AND (NOT ?3 OR search.duration BETWEEN ?4 AND ?5)
    FROM search CROSS JOIN assets a ON a.id = search.rowid
    WHERE search MATCH ?1 AND search.rowid <= ?2 ORDER BY search.rowid DESC LIMIT ?6)"};
  static constexpr SearchSql kPostgres{"'", " | ", " & ", R"(
    INSERT INTO search (asset, duration, terms)
    VALUES (?1, ?2, array_to_tsvector(string_to_array(convert_from(?3, 'UTF8'), ' ')))
    ON CONFLICT (asset) DO UPDATE SET duration = excluded.duration, terms = excluded.terms
    WHERE search.duration <> excluded.duration OR search.terms <> excluded.terms)",
                                       R"(
    SELECT s.asset, (SELECT name_key < x'ff' FROM assets WHERE id = s.asset) AND (?3 = 0 OR s.duration BETWEEN ?4 AND ?5)
    FROM search s WHERE s.terms @@ CAST(convert_from(?1, 'UTF8') AS tsquery) AND s.asset <= ?2
    ORDER BY s.asset DESC LIMIT ?6)"};
  return transaction.dialect() == Dialect::kSqlite ? kSqlite : kPostgres;
}

// The first letter of a term says what the rest is.
enum class Facet : char {
  // A word that finds the name or a tag; one that finds only the description or an event.
  kMainWord = 'm',
  kOtherWord = 'o',
  kProject = 'p',
  kFolder = 'f',
  kType = 't',
  kSkeleton = 's',
  kAuthor = 'a',
  kLabel = 'l',
  kTag = 'g',
  kDuration = 'd',
  // 1 in a developer folder, or else 0.
  kDeveloper = 'v',
};

std::string Term(Facet facet, const absl::AlphaNum& value) {
  return absl::StrCat(std::string(1, static_cast<char>(facet)), value);
}

// For text that is matched whole, whatever it holds.
std::string NameTerm(Facet facet, absl::string_view name) {
  return Term(facet, Hex(Sha256::Of(NameKey(name)).substr(0, 10)));
}

// Each band is twice as long as the last, from under half a second to over a minute.
int DurationBand(double seconds) { return std::ilogb(std::clamp(seconds, 0.25, 64.0)) + 2; }

void AddEventWords(const v1::Manifest& manifest, std::set<std::string>& words) {
  const auto& events =
      manifest.has_clip() ? manifest.clip().outline().events() : manifest.composition().composition().events();
  std::set<absl::string_view> seen;
  size_t bytes = 0;
  for (const v1::Event& event : events) {
    if (!seen.insert(event.name()).second) continue;
    bytes += event.name().size();
    if (bytes > kEventBytes) return;
    AddWordsFinding(event.name(), words);
  }
}

std::vector<std::string> WordTerms(const std::string& name, const v1::Notes& notes, const v1::Manifest& manifest) {
  std::set<std::string> main;
  for (const absl::string_view segment : absl::StrSplit(name, '/')) AddWordsFinding(segment, main);
  for (const std::string& tag : notes.tags()) AddWordsFinding(tag, main);
  std::set<std::string> other;
  for (const absl::string_view word : absl::StrSplit(notes.description(), absl::ByAnyChar(" \t\r\n"))) {
    AddWordsFinding(word, other);
  }
  AddEventWords(manifest, other);
  std::vector<std::string> terms;
  size_t bytes = 0;
  const auto add = [&](Facet facet, const std::string& word) {
    bytes += word.size() + 1;
    if (bytes <= kWordTermBytes) terms.push_back(Term(facet, word));
  };
  for (const std::string& word : main) add(Facet::kMainWord, word);
  for (const std::string& word : other) {
    if (!main.contains(word)) add(Facet::kOtherWord, word);
  }
  return terms;
}

void AddVersionTerms(const VersionRow& head, std::vector<std::string>& terms) {
  const AssetRow& asset = head.asset;
  terms.push_back(Term(Facet::kProject, asset.project));
  for (size_t end = 0; end != std::string::npos;) {
    end = asset.name.find('/', end + 1);
    terms.push_back(NameTerm(Facet::kFolder, asset.name.substr(0, end)));
  }
  terms.push_back(Term(Facet::kType, static_cast<int>(asset.type)));
  if (head.skeleton) terms.push_back(Term(Facet::kSkeleton, head.skeleton.asset));
  terms.push_back(NameTerm(Facet::kAuthor, head.provenance.author()));
  if (asset.type != v1::ASSET_TYPE_SKELETON && asset.type != v1::ASSET_TYPE_MESH) {
    terms.push_back(Term(Facet::kDuration, DurationBand(head.duration)));
  }
}

// One of a clause's terms must match, and every clause.
using Clause = std::vector<std::string>;

std::vector<Clause> FilterClauses(const SearchFilter& filter) {
  std::vector<Clause> clauses = {{Term(Facet::kDeveloper, 0)}};
  if (filter.developers) clauses[0].push_back(Term(Facet::kDeveloper, 1));
  if (!filter.projects.empty()) clauses.emplace_back();
  for (const int64_t project : filter.projects) clauses.back().push_back(Term(Facet::kProject, project));
  if (!filter.folder.empty()) clauses.push_back({NameTerm(Facet::kFolder, filter.folder)});
  if (filter.type != v1::ASSET_TYPE_UNSPECIFIED) clauses.push_back({Term(Facet::kType, static_cast<int>(filter.type))});
  if (filter.skeleton != 0) clauses.push_back({Term(Facet::kSkeleton, filter.skeleton)});
  if (!filter.author.empty()) clauses.push_back({NameTerm(Facet::kAuthor, filter.author)});
  if (!filter.label.empty()) clauses.push_back({NameTerm(Facet::kLabel, filter.label)});
  for (const std::string& tag : filter.tags) clauses.push_back({NameTerm(Facet::kTag, tag)});
  if (filter.min_duration || filter.max_duration) {
    int band = DurationBand(filter.min_duration.value_or(0));
    const int last = DurationBand(filter.max_duration.value_or(std::numeric_limits<double>::max()));
    clauses.push_back({Term(Facet::kDuration, band)});
    while (++band <= last) clauses.back().push_back(Term(Facet::kDuration, band));
  }
  return clauses;
}

std::string ExpressionFor(const SearchFilter& filter, bool among_rest, const SearchSql& sql) {
  std::vector<Clause> clauses;
  Clause any_other;
  for (const std::string& word : filter.words) {
    clauses.push_back({Term(Facet::kMainWord, word)});
    if (among_rest) clauses.back().push_back(any_other.emplace_back(Term(Facet::kOtherWord, word)));
  }
  if (!any_other.empty()) clauses.insert(clauses.begin(), std::move(any_other));
  for (Clause& clause : FilterClauses(filter)) clauses.push_back(std::move(clause));
  const std::string between = absl::StrCat(sql.quote, sql.either, sql.quote);
  return absl::StrJoin(clauses, sql.both, [&](std::string* out, const Clause& clause) {
    absl::StrAppend(out, "(", sql.quote, absl::StrJoin(clause, between), sql.quote, ")");
  });
}

// Each row has an asset, and whether it also passes what the terms cannot tell: its exact length, and the trash.
absl::StatusOr<Rows> Candidates(Transaction& transaction, const SearchFilter& filter, SearchPlace from, size_t limit) {
  constexpr double kSlack = 1e-6;
  const SearchSql& sql = SqlFor(transaction);
  // PostgreSQL finds rare terms best by the index, and common ones by walking the rows from the newest.
  const bool replans = transaction.dialect() == Dialect::kPostgres;
  if (replans) KEYREEL_RETURN_IF_ERROR(transaction.Run("SET LOCAL plan_cache_mode = force_custom_plan", {}));
  absl::StatusOr<Rows> rows =
      transaction.Query(sql.find, {ExpressionFor(filter, from.among_rest, sql), from.asset,
                                   filter.min_duration || filter.max_duration, filter.min_duration.value_or(0) - kSlack,
                                   filter.max_duration.value_or(std::numeric_limits<double>::max()) + kSlack, limit});
  if (replans) KEYREEL_RETURN_IF_ERROR(transaction.Run("SET LOCAL plan_cache_mode = auto", {}));
  return rows;
}

}  // namespace

absl::Status IndexAsset(Transaction& transaction, int64_t asset) {
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> head, FindVersion(transaction, {asset, 0}));
  if (!head) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(transaction, head->pin()));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Notes notes, GetNotes(transaction, asset));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<LabelRow> labels, ListLabelRows(transaction, asset));
  KEYREEL_ASSIGN_OR_RETURN(const Rows own, transaction.Query("SELECT developer FROM assets WHERE id = ?1", {asset}));
  std::vector<std::string> terms = WordTerms(head->asset.name, notes, manifest);
  AddVersionTerms(*head, terms);
  for (const std::string& tag : notes.tags()) terms.push_back(NameTerm(Facet::kTag, tag));
  for (const LabelRow& label : labels) terms.push_back(NameTerm(Facet::kLabel, label.name));
  terms.push_back(Term(Facet::kDeveloper, own.front().Integer(0)));
  const std::string text = absl::StrJoin(terms, " ");
  // Most versions change no term, and a row that is written again leaves work for later searches and merges.
  return transaction.Run(SqlFor(transaction).put, {asset, head->duration, text});
}

absl::StatusOr<Matches> FindMatches(Transaction& transaction, const SearchFilter& filter, SearchPlace from,
                                    size_t limit) {
  Matches matches;
  size_t misses = 0;
  while (true) {
    // One more than is wanted shows whether there is a next page.
    const size_t wanted = limit - matches.found.size() + 1;
    const size_t batch = misses == 0 ? wanted : std::max(wanted, kMostMisses - misses + 1);
    KEYREEL_ASSIGN_OR_RETURN(const Rows rows, Candidates(transaction, filter, from, batch));
    for (const Row& row : rows) {
      const SearchPlace place{from.among_rest, row.Integer(0)};
      const bool passes = row.Integer<bool>(1);
      if (passes ? matches.found.size() == limit : ++misses > kMostMisses) {
        matches.next = place;
        return matches;
      }
      if (passes) matches.found.push_back(place);
      from.asset = place.asset - 1;
    }
    if (rows.size() == batch) continue;
    if (from.among_rest || filter.words.empty()) return matches;
    from = {.among_rest = true};
  }
}

}  // namespace keyreel
