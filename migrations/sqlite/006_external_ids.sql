-- What another system, such as Roblox, calls a version.
CREATE TABLE external_ids (
  asset INTEGER NOT NULL,
  version INTEGER NOT NULL,
  system TEXT NOT NULL,
  value TEXT NOT NULL,
  user TEXT NOT NULL,
  time INTEGER NOT NULL,
  PRIMARY KEY (asset, version, system),
  FOREIGN KEY (asset, version) REFERENCES versions ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
