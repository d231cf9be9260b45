#include "client/workflow/source_paths.h"

#include "core/model/text.h"

namespace keyreel {

namespace fs = std::filesystem;

fs::path SourceRoot(const Session& session) { return session.client_options().value_or(ClientOptions()).source_root; }

std::string RecordedPath(const fs::path& root, const std::string& file) {
  std::error_code ignored;
  const fs::path full = fs::absolute(file, ignored).lexically_normal();
  if (!root.empty()) {
    // Either may be reached through a link, as a mounted share often is.
    for (const fs::path& relative :
         {full.lexically_relative(fs::absolute(root, ignored).lexically_normal()), fs::relative(full, root, ignored)}) {
      if (!relative.empty() && *relative.begin() != "..") return ToUtf8(relative.generic_string());
    }
  }
  return ToUtf8(full.string());
}

std::string LocalPath(const fs::path& root, const std::string& recorded) {
  return recorded.empty() ? recorded : (root / recorded).string();
}

std::string FindSource(const fs::path& root, const std::string& text) {
  std::error_code ignored;
  const std::string under_root = LocalPath(root, text);
  return !fs::is_regular_file(text, ignored) && fs::is_regular_file(under_root, ignored) ? under_root : text;
}

}  // namespace keyreel
