// What the calls that give pages share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <google/protobuf/repeated_ptr_field.h>

#include "server/library/visit.h"
#include "server/store/catalog.h"

namespace keyreel {

// Well within what a client receives by default, however long the texts in a page are.
inline constexpr size_t kPageBytes = size_t{2} << 20;

uint32_t PageSize(uint32_t asked, uint32_t usual = 100);

absl::Status BadToken();

// For a token that is a row's ID. Without a token it gives `first`.
absl::StatusOr<int64_t> RowInToken(const std::string& token, int64_t first);

// For a page of `size` in name order, and one more, of what the caller may read in `folder`.
absl::StatusOr<HeadFilter> FolderFilter(const Visit& visit, const std::string& folder, uint32_t size,
                                        const std::string& token);
// What makes FolderFilter start at `name`.
std::string TokenForName(const std::string& name);

// Adds what `show` makes of each row to `page` until that is full, and gives the first row that did not fit, if any.
template <typename Item, typename Message, typename Show>
const Item* FillPage(const std::vector<Item>& rows, uint32_t size, google::protobuf::RepeatedPtrField<Message>& page,
                     const Show& show) {
  size_t bytes = 0;
  for (const Item& row : rows) {
    if (static_cast<uint32_t>(page.size()) == size || bytes > kPageBytes) return &row;
    bytes += (*page.Add() = show(row)).ByteSizeLong();
  }
  return nullptr;
}

}  // namespace keyreel
