#include "client/editor/panels/library/asset_list.h"

#include <QPainter>
#include <algorithm>

#include "client/editor/document/text.h"
#include "client/editor/panels/composed/asset_drop.h"
#include "client/editor/panels/theme.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

constexpr uint32_t kPage = 100;
constexpr uint32_t kMostLocks = 5000;
constexpr int kRefreshMilliseconds = 300;

bool InAnothersFolder(const std::string& name, const std::string& user) {
  const QStringList parts = Text(NameKey(name)).split('/');
  return parts.size() > 2 && parts[1] == "developers" && parts[2] != Text(NameKey(user));
}

QString LabelsOf(const v1::SearchHit& hit) {
  QStringList labels;
  for (const v1::Label& label : hit.labels()) {
    labels << Text(label.name()) +
                  (label.version() == hit.info().version() ? "" : "@" + QString::number(label.version()));
  }
  return labels.join(", ");
}

// With a band in the colour of its type.
QIcon Tile(const QPixmap& picture, v1::AssetType type) {
  QPixmap tile(96, 96);
  tile.fill(kHeadingColour);
  QPainter painter(&tile);
  if (!picture.isNull()) painter.drawPixmap(tile.rect(), picture);
  painter.fillRect(0, 0, 10, tile.height(), ColourOf(type));
  painter.end();
  QIcon icon(tile);
  icon.addPixmap(tile, QIcon::Selected);
  return icon;
}

}  // namespace

AssetList::AssetList(const Connection& connection, QObject* parent)
    : QAbstractTableModel(parent), connection_(connection), jobs_(connection) {
  refresh_.setSingleShot(true);
  refresh_.setInterval(kRefreshMilliseconds);
  connect(&refresh_, &QTimer::timeout, this, [this] { jobs_.busy() ? refresh_.start() : Reload(found_.hits.size()); });
  connect(&connection, &Connection::LibraryChanged, this, [this] {
    if (!refresh_.isActive()) refresh_.start();
  });
  connect(&connection, &Connection::StateChanged, this, [this] {
    if (connection_.state() != Connection::State::kConnecting) return Q_EMIT Loaded();
    // These are another server's.
    Replace({});
    Reload(0);
  });
}

absl::StatusOr<AssetList::Found> AssetList::Find(Session& session, v1::SearchQuery query, std::string page,
                                                 size_t count) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const CallOptions call = session.WithProgress({});
  KEYREEL_ASSIGN_OR_RETURN(const v1::WhoAmIResponse me, client.WhoAmI(call));
  const bool others = query.developers();
  query.set_developers(true);
  Found found{.next_page = std::move(page)};
  do {
    KEYREEL_ASSIGN_OR_RETURN(Page<v1::SearchHit> hits,
                             client.Search(query, {.limit = kPage, .page_token = found.next_page, .call = call}));
    for (v1::SearchHit& hit : hits.items) {
      if (others || !InAnothersFolder(hit.info().name(), me.user().name())) found.hits.push_back(std::move(hit));
    }
    found.next_page = hits.next_page_token;
  } while (found.hits.size() < std::max<size_t>(count, kPage / 2) && !found.next_page.empty());
  KEYREEL_ASSIGN_OR_RETURN(const Page<v1::Lock> locks, client.ListLocks({}, {.limit = kMostLocks, .call = call}));
  for (const v1::Lock& lock : locks.items) found.locks[lock.name()] = lock;
  return found;
}

void AssetList::SetQuery(const v1::SearchQuery& query) {
  if (query_ && query_->SerializeAsString() == query.SerializeAsString()) return;
  query_ = query;
  // The old search's next page must not be added to the new one's rows.
  found_.next_page.clear();
  Reload(0);
}

void AssetList::Reload(size_t count) {
  jobs_.Cancel();
  if (!query_ || !connection_.client()) return Replace({});
  jobs_.Run([query = *query_, count](Session& session) { return Find(session, query, {}, count); },
            [this](absl::StatusOr<Found> found) {
              trouble_ = Text(found.status().message());
              // What was listed stays while the server is away.
              if (absl::IsUnavailable(found.status())) return Q_EMIT Loaded();
              Replace(std::move(found).value_or(Found()));
            });
}

void AssetList::Replace(Found found) {
  const bool same_rows = std::ranges::equal(found.hits, found_.hits, [](const auto& a, const auto& b) {
    return Unpinned(a.info().id()) == Unpinned(b.info().id());
  });
  if (!same_rows) beginResetModel();
  found_ = std::move(found);
  if (!same_rows) endResetModel();
  if (same_rows && rowCount() > 0) Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, kColumns - 1));
  Q_EMIT Loaded();
}

void AssetList::LoadMore() {
  if (found_.next_page.empty() || jobs_.busy() || connection_.state() != Connection::State::kOnline) return;
  jobs_.Run([query = *query_, page = found_.next_page](Session& session) { return Find(session, query, page, 0); },
            [this](absl::StatusOr<Found> more) {
              if (!more.ok()) return;
              found_.next_page = more->next_page;
              if (more->hits.empty()) return;
              beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(more->hits.size()) - 1);
              std::ranges::move(more->hits, std::back_inserter(found_.hits));
              endInsertRows();
            });
}

int AssetList::RowOf(const std::string& id) const {
  for (int row = 0; row < rowCount(); ++row) {
    if (Unpinned(info(row).id()) == Unpinned(id)) return row;
  }
  return -1;
}

QString AssetList::explanation() const {
  if (connection_.state() == Connection::State::kNone) return "There is no server. Choose one with File > Server.";
  if (connection_.state() == Connection::State::kOffline) return connection_.trouble();
  if (jobs_.busy() || connection_.state() != Connection::State::kOnline) return "Loading…";
  if (!trouble_.isEmpty()) return trouble_;
  return query_ && query_->ByteSizeLong() > 0 ? "No assets match."
                                              : "The library is empty. Import a file, and publish it.";
}

int AssetList::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(found_.hits.size());
}

const v1::Lock* AssetList::LockOf(int row) const {
  const auto lock = found_.locks.find(info(row).name());
  return lock == found_.locks.end() ? nullptr : &lock->second;
}

QString AssetList::Cell(int row, int column) const {
  const v1::SearchHit& hit = found_.hits[row];
  switch (column) {
    case kName:
      return Text(hit.info().name());
    case kStatus:
      return ((LockOf(row) != nullptr ? Text(LockOf(row)->owner()) : "") + "  " + LabelsOf(hit)).trimmed();
    case kType:
      return TypeName(hit.info().type());
    case kVersion:
      return QString::number(hit.info().version());
    case kLength:
      return hit.info().duration() > 0 ? QString::number(hit.info().duration(), 'f', 2) + " s" : "";
    case kAuthor:
      return Text(hit.info().provenance().author());
    case kChanged:
      return Ago(hit.info().create_time());
    case kTags: {
      QStringList tags;
      for (const std::string& tag : hit.notes().tags()) tags << Text(tag);
      return tags.join(", ");
    }
    default:
      return Text(Unpinned(hit.info().id()));
  }
}

QString AssetList::Details(int row) const {
  const v1::SearchHit& hit = found_.hits[row];
  QStringList lines{Cell(row, kName)};
  const auto add = [&](const QString& label, const QString& value) {
    if (!value.isEmpty()) lines << label + ": " + value;
  };
  for (int column = kType; column < kColumns; ++column) {
    add(headerData(column, Qt::Horizontal, Qt::DisplayRole).toString(), Cell(row, column));
  }
  add("Message", Text(hit.info().provenance().message()));
  add("Labels", LabelsOf(hit));
  if (const v1::Lock* lock = LockOf(row)) add("Locked by", Text(lock->owner() + "  " + lock->message()));
  add("Skeleton", Text(hit.info().skeleton()));
  add("Source", Text(hit.info().provenance().source_path()));
  add("Description", Text(hit.notes().description()));
  return Escaped(lines.join('\n'));
}

QVariant AssetList::data(const QModelIndex& index, int role) const {
  const int row = index.row();
  if (role == Qt::DisplayRole) return Cell(row, index.column());
  if (role == Qt::ToolTipRole) return Details(row);
  if (role == Qt::ForegroundRole && index.column() == kType) return ColourOf(info(row).type());
  if (role != Qt::DecorationRole) return {};
  if (index.column() == kStatus && LockOf(row) != nullptr) return Icon("lock-fill", QColor(255, 196, 60)).pixmap(14);
  if (index.column() != kName) return {};
  return thumbnail ? Tile(thumbnail(info(row)), info(row).type()) : Icon("circle-fill", ColourOf(info(row).type()));
}

QMimeData* AssetList::mimeData(const QModelIndexList& cells) const {
  return AssetMimeData(Text(info(cells.front().row()).id()));
}

QVariant AssetList::headerData(int section, Qt::Orientation /*orientation*/, int role) const {
  static constexpr const char* kTitles[] = {"Name",   "Status",  "Type", "Version", "Length",
                                            "Author", "Changed", "Tags", "ID"};
  return role == Qt::DisplayRole ? kTitles[section] : QVariant();
}

}  // namespace keyreel::editor
