#pragma once

#include <QObject>
#include <functional>
#include <map>
#include <string>

#include "client/editor/document/asset_document.h"
#include "client/editor/document/jobs.h"
#include "keyreel/v1/project.pb.h"

namespace keyreel::editor {

// What the library knows of the open asset, and the asset itself does not hold.
class LibraryContext : public QObject {
 public:
  // `document` must outlive it.
  LibraryContext(const Connection& connection, const AssetDocument& document);

  // Empty until it is fetched, and for what is not stored.
  const v1::ProjectSettings& project() const { return known_.project; }
  // Of its skeleton or mesh. Until that is fetched, the ID.
  QString NameOf(const std::string& id) const;

  std::function<void()> on_ready;

 private:
  struct Known {
    v1::ProjectSettings project;
    // By IDs without their versions.
    std::map<std::string, std::string> names;
  };

  void Fetch();

  const Connection& connection_;
  const AssetDocument& document_;
  Jobs jobs_;
  // The version that `known_` is about, or is being fetched for.
  std::string asked_;
  Known known_;
};

}  // namespace keyreel::editor
