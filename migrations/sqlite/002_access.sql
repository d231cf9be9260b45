-- A user is disabled, never removed, so that nobody else gets the name that history has.
CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  name_key BLOB NOT NULL UNIQUE,
  admin INTEGER NOT NULL,
  disabled INTEGER NOT NULL
) STRICT;

CREATE TABLE roles (
  user INTEGER NOT NULL REFERENCES users,
  project INTEGER NOT NULL REFERENCES projects,
  role INTEGER NOT NULL,
  PRIMARY KEY (user, project)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  user INTEGER NOT NULL REFERENCES users,
  -- SHA-256 of the secret, which has too many random bits to need a slow hash.
  hash BLOB NOT NULL UNIQUE,
  description TEXT NOT NULL,
  create_time INTEGER NOT NULL,
  expire_time INTEGER NOT NULL,
  revoked INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The change feed and the audit log. It outlives what it tells of, so it has no foreign keys.
CREATE TABLE journal (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  user TEXT NOT NULL,
  action INTEGER NOT NULL,
  -- Each is 0 where it does not apply.
  project INTEGER NOT NULL,
  asset INTEGER NOT NULL,
  version INTEGER NOT NULL,
  name TEXT NOT NULL,
  detail TEXT NOT NULL
) STRICT;
