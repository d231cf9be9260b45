-- Times are microseconds since 1970. docs/formats/store.md explains the tables.

CREATE TABLE store (
  identity BLOB NOT NULL,
  secret BLOB NOT NULL,
  -- 1 while it is being copied from another store.
  copying INTEGER NOT NULL DEFAULT 0,
  -- What previews and live IDs take, kept up to date by AddBlobs and the triggers below.
  temporary_bytes INTEGER NOT NULL DEFAULT 0,
  -- The same for cooks.
  cooked_bytes INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE projects (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name_key BLOB NOT NULL UNIQUE,
  revision INTEGER NOT NULL DEFAULT 0,
  settings BLOB NOT NULL DEFAULT x''
) STRICT;

-- AUTOINCREMENT, so that an ID is never reused.
CREATE TABLE assets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project INTEGER NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  name_key BLOB NOT NULL UNIQUE,
  type INTEGER NOT NULL,
  head INTEGER NOT NULL,
  developer INTEGER AS (substr(name_key, instr(name_key, x'2f'), 12) = CAST('/developers/' AS BLOB))
) STRICT;

CREATE TABLE versions (
  asset INTEGER NOT NULL REFERENCES assets,
  version INTEGER NOT NULL,
  digest BLOB NOT NULL,
  -- What an upload finds it by, to reuse it: a skeleton's hierarchy digest, or a mesh's digest.
  likeness BLOB,
  -- A skeleton's joints' mean distance from the origin at rest, which narrows that search.
  extent REAL NOT NULL,
  skeleton_asset INTEGER,
  skeleton_version INTEGER,
  mesh_asset INTEGER,
  mesh_version INTEGER,
  duration REAL NOT NULL,
  create_time INTEGER NOT NULL,
  provenance BLOB NOT NULL,
  manifest BLOB NOT NULL,
  PRIMARY KEY (asset, version),
  -- A skeleton and its default mesh refer to each other.
  FOREIGN KEY (skeleton_asset, skeleton_version) REFERENCES versions DEFERRABLE INITIALLY DEFERRED,
  FOREIGN KEY (mesh_asset, mesh_version) REFERENCES versions DEFERRABLE INITIALLY DEFERRED
) STRICT;

CREATE INDEX versions_by_likeness ON versions (likeness, extent) WHERE likeness IS NOT NULL;
-- While a deferred reference is open, SQLite looks for rows that refer to each new version.
CREATE INDEX versions_by_skeleton ON versions (skeleton_asset, skeleton_version);
CREATE INDEX versions_by_mesh ON versions (mesh_asset, mesh_version);
CREATE INDEX versions_by_digest ON versions (digest);

-- What each asset's newest version pins.
CREATE TABLE uses (
  used_asset INTEGER NOT NULL,
  asset INTEGER NOT NULL REFERENCES assets,
  used_version INTEGER NOT NULL,
  PRIMARY KEY (used_asset, asset, used_version)
) STRICT, WITHOUT ROWID;

CREATE INDEX uses_by_asset ON uses (asset);

-- An object in the bucket, which holds some blobs end to end.
CREATE TABLE packs (
  name BLOB PRIMARY KEY,
  size INTEGER NOT NULL,
  -- When it was made, or was found to have no blob left. 0 while it has one.
  unused_since INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE blobs (
  -- A project, or 0 for previews and live IDs.
  scope INTEGER NOT NULL,
  digest BLOB NOT NULL,
  hash BLOB NOT NULL,
  size INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  decoded_bytes INTEGER NOT NULL,
  width INTEGER NOT NULL,
  skin_joints INTEGER NOT NULL,
  -- If it is in a pack, `data` is empty.
  pack BLOB REFERENCES packs,
  pack_offset INTEGER NOT NULL,
  -- Last, so that reading the other columns does not read it.
  data BLOB NOT NULL,
  PRIMARY KEY (scope, digest)
) STRICT;

CREATE INDEX blobs_by_pack ON blobs (pack, pack_offset) WHERE pack IS NOT NULL;

CREATE TABLE temporaries (
  id TEXT PRIMARY KEY,
  type INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  digest BLOB NOT NULL,
  -- Covers the skeleton, mesh and clip together.
  bundle_digest BLOB NOT NULL,
  duration REAL NOT NULL,
  create_time INTEGER NOT NULL,
  expire_time INTEGER NOT NULL,
  manifest BLOB NOT NULL
) STRICT;

CREATE INDEX temporaries_by_expiry ON temporaries (expire_time);

-- A blob in scope 0 lives while it has a lease.
CREATE TABLE leases (
  temporary TEXT NOT NULL,
  digest BLOB NOT NULL,
  expire_time INTEGER NOT NULL,
  -- The user who last showed that they have the blob, or 0 where there are no users.
  owner INTEGER NOT NULL,
  PRIMARY KEY (temporary, digest)
) STRICT, WITHOUT ROWID;

CREATE INDEX leases_by_digest ON leases (digest, owner);
CREATE INDEX leases_by_expiry ON leases (expire_time);

-- Compressed clips. Any can be made again, so the oldest are removed when they take too much.
CREATE TABLE cooks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  -- A hash of all that it was made from.
  recipe BLOB NOT NULL UNIQUE,
  root_joint TEXT NOT NULL,
  hash BLOB NOT NULL,
  data BLOB NOT NULL
) STRICT;

-- The results of recent writes, so that a retry repeats the answer and not the write.
CREATE TABLE requests (
  id BLOB PRIMARY KEY,
  fingerprint BLOB NOT NULL,
  create_time INTEGER NOT NULL,
  response BLOB NOT NULL
) STRICT;

CREATE INDEX requests_by_time ON requests (create_time);

CREATE TRIGGER count_removed_blob AFTER DELETE ON blobs WHEN old.scope = 0
BEGIN UPDATE store SET temporary_bytes = temporary_bytes - old.size; END;

CREATE TRIGGER count_new_temporary AFTER INSERT ON temporaries
BEGIN UPDATE store SET temporary_bytes = temporary_bytes + length(new.manifest); END;

CREATE TRIGGER count_removed_temporary AFTER DELETE ON temporaries
BEGIN UPDATE store SET temporary_bytes = temporary_bytes - length(old.manifest); END;

CREATE TRIGGER count_new_cook AFTER INSERT ON cooks
BEGIN UPDATE store SET cooked_bytes = cooked_bytes + length(new.data); END;

CREATE TRIGGER count_removed_cook AFTER DELETE ON cooks
BEGIN UPDATE store SET cooked_bytes = cooked_bytes - length(old.data); END;
