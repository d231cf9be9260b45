#pragma once

#include <QAbstractTableModel>
#include <QTimer>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/editor/document/jobs.h"

namespace keyreel::editor {

// The assets that match a search, fetched a page at a time and kept up to date.
class AssetList : public QAbstractTableModel {
  Q_OBJECT

 public:
  // Those from kVersion on are the advanced ones.
  enum Column { kName, kStatus, kType, kVersion, kLength, kAuthor, kChanged, kTags, kId, kColumns };

  AssetList(const Connection& connection, QObject* parent);

  // The user's own developer folder is always searched. `query.developers` adds the others.
  void SetQuery(const v1::SearchQuery& query);

  // The next page, if there is one. This is not fetchMore, which a tree view calls until it has every row.
  void LoadMore();

  const v1::VersionInfo& info(int row) const { return found_.hits[row].info(); }
  // -1 if it is not listed.
  int RowOf(const std::string& id) const;
  // For a view with no rows: why there are none.
  QString explanation() const;

  // Gives a picture for the name, or a null one. It is asked only about rows in view.
  std::function<QPixmap(const v1::VersionInfo&)> thumbnail;

  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return kColumns; }
  QVariant data(const QModelIndex& index, int role) const override;
  Qt::ItemFlags flags(const QModelIndex& index) const override {
    return QAbstractTableModel::flags(index) | Qt::ItemIsDragEnabled;
  }
  QMimeData* mimeData(const QModelIndexList& cells) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 Q_SIGNALS:
  // The rows, or the explanation, may have changed.
  void Loaded();

 private:
  struct Found {
    std::vector<v1::SearchHit> hits;
    std::string next_page;
    // By the asset's name.
    std::map<std::string, v1::Lock> locks;
  };

  static absl::StatusOr<Found> Find(Session& session, v1::SearchQuery query, std::string page, size_t count);
  void Reload(size_t count);
  void Replace(Found found);
  const v1::Lock* LockOf(int row) const;
  QString Cell(int row, int column) const;
  QString Details(int row) const;

  const Connection& connection_;
  Jobs jobs_;
  std::optional<v1::SearchQuery> query_;
  Found found_;
  QString trouble_;
  QTimer refresh_;
};

}  // namespace keyreel::editor
