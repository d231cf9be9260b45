-- An asset in the trash keeps its row, with a name_key that starts with byte 0xff.
CREATE TABLE trash (
  asset INTEGER PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  -- The one that it had.
  name_key BLOB NOT NULL,
  delete_time INTEGER NOT NULL,
  user TEXT NOT NULL
) STRICT;

CREATE INDEX trash_by_name ON trash (name_key, delete_time);

-- IDs that were used, so that not even an import uses them again.
CREATE TABLE purged (
  asset INTEGER PRIMARY KEY,
  project INTEGER NOT NULL
) STRICT;

-- What any version of an asset pins. Each version was once the newest, and so passed through `uses`.
CREATE TABLE pins (
  used_asset INTEGER NOT NULL,
  asset INTEGER NOT NULL REFERENCES assets ON DELETE CASCADE,
  -- The first that does.
  version INTEGER NOT NULL,
  PRIMARY KEY (used_asset, asset)
) STRICT, WITHOUT ROWID;

CREATE INDEX pins_by_asset ON pins (asset);

CREATE TRIGGER remember_pin AFTER INSERT ON uses
BEGIN
  INSERT INTO pins SELECT new.used_asset, id, head FROM assets WHERE id = new.asset ON CONFLICT DO NOTHING;
END;

-- SQL cannot parse a manifest, but a reference is its ID as text. Other text that looks like one only prevents a purge.
WITH RECURSIVE scan (asset, version, used_asset, rest) AS (
  SELECT asset, version, NULL, manifest FROM versions WHERE instr(manifest, CAST('keyreel://' AS BLOB))
  UNION ALL
  SELECT asset, version, CAST(substr(rest, instr(rest, CAST('keyreel://' AS BLOB)) + 10, 19) AS INTEGER),
         substr(rest, instr(rest, CAST('keyreel://' AS BLOB)) + 10)
  FROM scan WHERE instr(rest, CAST('keyreel://' AS BLOB))
)
INSERT INTO pins
SELECT used_asset, asset, min(version) FROM (
  SELECT used_asset, asset, version FROM scan
  UNION ALL SELECT skeleton_asset, asset, version FROM versions
  UNION ALL SELECT mesh_asset, asset, version FROM versions
) WHERE used_asset IN (SELECT id FROM assets) GROUP BY used_asset, asset;

-- The blobs of uploads that have not finished, each for the user who sent it.
CREATE TABLE arrivals (
  user INTEGER NOT NULL,
  digest BLOB NOT NULL,
  size INTEGER NOT NULL,
  expire_time INTEGER NOT NULL,
  data BLOB NOT NULL,
  PRIMARY KEY (user, digest)
) STRICT;

CREATE INDEX arrivals_by_expiry ON arrivals (expire_time, user, size);

-- It has a row while garbage is being collected, or after a collection was cut short.
CREATE TABLE collection (
  id INTEGER PRIMARY KEY AUTOINCREMENT
) STRICT;

-- The versions that were added, given source files or moved since that collection began.
CREATE TABLE unmarked (
  asset INTEGER NOT NULL,
  version INTEGER NOT NULL
) STRICT;

CREATE TRIGGER unmark_new_version AFTER INSERT ON versions WHEN EXISTS (SELECT 1 FROM collection)
BEGIN INSERT INTO unmarked VALUES (new.asset, new.version); END;

CREATE TRIGGER unmark_changed_version AFTER UPDATE OF manifest ON versions WHEN EXISTS (SELECT 1 FROM collection)
BEGIN INSERT INTO unmarked VALUES (new.asset, new.version); END;

CREATE TRIGGER unmark_moved_asset AFTER UPDATE OF project ON assets
WHEN new.project <> old.project AND EXISTS (SELECT 1 FROM collection)
BEGIN INSERT INTO unmarked SELECT asset, version FROM versions WHERE asset = new.id; END;
