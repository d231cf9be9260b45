-- A row whose time has passed is no lock, and stays until the next one replaces it.
CREATE TABLE locks (
  asset INTEGER PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  owner TEXT NOT NULL,
  message TEXT NOT NULL,
  create_time INTEGER NOT NULL,
  expire_time INTEGER NOT NULL
) STRICT;

CREATE INDEX locks_by_expiry ON locks (expire_time);

CREATE TABLE label_moves (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  asset INTEGER NOT NULL REFERENCES assets ON DELETE CASCADE,
  name TEXT NOT NULL,
  name_key BLOB NOT NULL,
  -- Each is 0 for none.
  version INTEGER NOT NULL,
  previous_version INTEGER NOT NULL,
  user TEXT NOT NULL,
  time INTEGER NOT NULL
) STRICT;

CREATE INDEX label_moves_by_asset ON label_moves (asset);

-- The last move of each label that is on a version.
CREATE TABLE labels (
  asset INTEGER NOT NULL REFERENCES assets ON DELETE CASCADE,
  name_key BLOB NOT NULL,
  move INTEGER NOT NULL UNIQUE REFERENCES label_moves ON DELETE CASCADE,
  PRIMARY KEY (asset, name_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE comments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  asset INTEGER NOT NULL REFERENCES assets ON DELETE CASCADE,
  version INTEGER NOT NULL,
  author TEXT NOT NULL,
  create_time INTEGER NOT NULL,
  seconds REAL,
  joint TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT;

CREATE INDEX comments_by_asset ON comments (asset);
