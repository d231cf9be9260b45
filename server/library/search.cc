#include "server/library/search.h"

#include <map>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/labelling.h"
#include "server/library/lookup.h"
#include "server/library/paging.h"
#include "server/store/notes.h"
#include "server/store/search_index.h"
#include "server/store/search_words.h"

namespace keyreel {
namespace {

constexpr uint32_t kUsualHits = 50;
constexpr size_t kQueryBytes = 8192;
constexpr size_t kMostWords = 32;
constexpr size_t kTagBytes = 64;
constexpr size_t kMostTags = 64;
constexpr size_t kDescriptionBytes = 4096;

absl::Status ValidateTag(const std::string& tag) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(tag.size(), kTagBytes, "the tag " + Quoted(tag)));
  if (!tag.empty() && absl::StripAsciiWhitespace(tag) == tag && !absl::StrContains(tag, ',') && Printable(tag) == tag) {
    return absl::OkStatus();
  }
  return Invalid(Quoted(tag),
                 " cannot be a tag, which has no commas, control characters or spaces at its ends. Give tags such as "
                 "combat, one at a time.");
}

absl::StatusOr<SearchFilter> FilterFor(const Visit& visit, const v1::SearchQuery& query) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(query.ByteSizeLong(), kQueryBytes, "the search"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(query.tags_size(), kMostTags, "tags in the search"));
  SearchFilter filter{.words = QueryWords(query.text()),
                      .type = query.type(),
                      .author = query.author(),
                      .label = query.label(),
                      .tags = {query.tags().begin(), query.tags().end()},
                      .developers = query.developers() || InDeveloperFolders(query.folder())};
  KEYREEL_RETURN_IF_ERROR(CheckCount(filter.words.size(), kMostWords, "words in the search"));
  if (!query.folder().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(filter.folder, NormalizeFolder(query.folder()));
    KEYREEL_RETURN_IF_ERROR(RequireByName(visit, filter.folder, v1::ROLE_READER).status());
  }
  if (visit.caller.reader() != 0) {
    // No project has this ID, which keeps the list from being empty and so matching everything.
    filter.projects = {0};
    for (const auto& [project, role] : visit.caller.roles) filter.projects.push_back(project);
  }
  if (!query.skeleton().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, query.skeleton()));
    filter.skeleton = named.skeleton ? named.skeleton.asset : named.asset.id;
  }
  if (query.has_min_duration()) filter.min_duration = query.min_duration();
  if (query.has_max_duration()) filter.max_duration = query.max_duration();
  if (query.min_duration() < 0 || (query.has_max_duration() && query.max_duration() < query.min_duration())) {
    return Invalid("the search's durations leave no room. Give a minimum from 0, and a maximum that is no less.");
  }
  return filter;
}

std::string TokenFor(SearchPlace place) { return absl::StrCat(place.among_rest ? "r" : "", place.asset); }

absl::StatusOr<SearchPlace> PlaceIn(absl::string_view token) {
  SearchPlace place;
  if (token.empty()) return place;
  place.among_rest = absl::ConsumePrefix(&token, "r");
  if (!absl::SimpleAtoi(token, &place.asset)) return BadToken();
  return place;
}

absl::Status FillHit(const Visit& visit, int64_t asset, v1::SearchHit& hit) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetUsed(visit, {asset, 0}));
  *hit.mutable_info() = InfoOf(visit, head);
  KEYREEL_ASSIGN_OR_RETURN(*hit.mutable_notes(), GetNotes(visit.transaction, asset));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<LabelRow> labels, ListLabelRows(visit.transaction, asset));
  for (const LabelRow& label : labels) *hit.add_labels() = LabelOf(label);
  return absl::OkStatus();
}

// Such as "+walk -draft description".
std::string ChangeWords(const v1::Notes& before, const v1::Notes& after) {
  std::vector<std::string> words;
  const auto list = [&](const char* sign, const v1::Notes& with, const v1::Notes& without) {
    for (const std::string& tag : with.tags()) {
      if (!absl::c_linear_search(without.tags(), tag)) words.push_back(sign + tag);
    }
  };
  list("+", after, before);
  list("-", before, after);
  if (before.description() != after.description()) words.emplace_back("description");
  return absl::StrJoin(words, " ");
}

}  // namespace

absl::StatusOr<v1::SearchResponse> SearchAssets(const Visit& visit, const v1::SearchRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const SearchFilter filter, FilterFor(visit, request.query()));
  KEYREEL_ASSIGN_OR_RETURN(const SearchPlace from, PlaceIn(request.page_token()));
  v1::SearchResponse response;
  // Punctuation alone finds nothing, rather than everything.
  if (filter.words.empty() && !absl::StripAsciiWhitespace(request.query().text()).empty()) return response;
  KEYREEL_ASSIGN_OR_RETURN(Matches matches,
                           FindMatches(visit.transaction, filter, from, PageSize(request.page_size(), kUsualHits)));
  size_t bytes = 0;
  for (const SearchPlace place : matches.found) {
    if (bytes > kPageBytes) {
      matches.next = place;
      break;
    }
    v1::SearchHit& hit = *response.add_hits();
    KEYREEL_RETURN_IF_ERROR(FillHit(visit, place.asset, hit));
    bytes += hit.ByteSizeLong();
  }
  if (matches.next) response.set_next_page_token(TokenFor(*matches.next));
  return response;
}

absl::StatusOr<v1::Notes> ChangeNotes(const v1::Notes& notes, const v1::NotesChange& change) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(change.description().size(), kDescriptionBytes, "the description"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(change.add_tags_size(), kMostTags, "tags to add"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(change.remove_tags_size(), kMostTags, "tags to remove"));
  std::map<std::string, std::string> tags;
  for (const std::string& tag : notes.tags()) tags.emplace(NameKey(tag), tag);
  for (const std::string& tag : change.remove_tags()) {
    KEYREEL_RETURN_IF_ERROR(ValidateTag(tag));
    tags.erase(NameKey(tag));
  }
  for (const std::string& tag : change.add_tags()) {
    KEYREEL_RETURN_IF_ERROR(ValidateTag(tag));
    tags.emplace(NameKey(tag), tag);
  }
  KEYREEL_RETURN_IF_ERROR(CheckCount(tags.size(), kMostTags, "tags"));
  v1::Notes changed;
  for (const auto& [key, tag] : tags) changed.add_tags(tag);
  changed.set_description(change.has_description() ? change.description() : notes.description());
  return changed;
}

absl::StatusOr<v1::GetNotesResponse> ReadNotes(const Visit& visit, const v1::GetNotesRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, request.id()));
  v1::GetNotesResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_notes(), GetNotes(visit.transaction, named.asset.id));
  return response;
}

absl::StatusOr<v1::UpdateNotesResponse> WriteNotes(const Visit& visit, const v1::UpdateNotesRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, request.id()));
  KEYREEL_RETURN_IF_ERROR(RequireWriter(visit, named.asset));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Notes before, GetNotes(visit.transaction, named.asset.id));
  v1::UpdateNotesResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_notes(), About(named.asset.name, ChangeNotes(before, request.change())));
  if (response.notes().SerializeAsString() == before.SerializeAsString()) return response;
  KEYREEL_RETURN_IF_ERROR(PutNotes(visit.transaction, named.asset.id, response.notes()));
  KEYREEL_RETURN_IF_ERROR(
      Record(visit, v1::ACTION_NOTES_CHANGED, named.asset, 0, ChangeWords(before, response.notes())));
  return response;
}

}  // namespace keyreel
