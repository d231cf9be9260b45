#include "server/http/pages.h"

#include <map>
#include <memory>

#include "server/http/file_headers.h"
#include "server/http/openapi.h"
#include "server/http/replies.h"
#include "server/http/served_files.h"

namespace keyreel::http {
namespace {

// A glTF file's images and buffers reach three.js as blob: and data: URLs.
constexpr absl::string_view kPolicy =
    "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'";

struct Page {
  std::string tag;
  Response response;
};

std::map<std::string, Page> MakePages() {
  std::map<std::string, Page> pages;
  for (const ServedFile& file : ServedFiles()) {
    Page& page = pages[std::string(file.path)] = {std::string(file.tag)};
    page.response.Add("ETag", file.tag);
    page.response.Add("Cache-Control", "no-cache");
    page.response.Add("Content-Security-Policy", kPolicy);
    page.response.Add("Referrer-Policy", "same-origin");
    page.response.SetBody(MediaType(file.path), std::string(file.bytes));
  }
  pages["openapi.json"].response.SetBody("application/json", OpenApi());
  return pages;
}

}  // namespace

std::optional<Response> FindPage(const Request& request, const std::string& path) {
  static const std::map<std::string, Page> pages = MakePages();
  const auto found = pages.find(path.empty() ? "index.html" : path);
  if (found == pages.end()) return std::nullopt;
  const Page& page = found->second;
  if (!page.tag.empty() && HasTag(request, page.tag)) return Response{.code = 304, .headers = page.response.headers};
  return page.response;
}

}  // namespace keyreel::http
