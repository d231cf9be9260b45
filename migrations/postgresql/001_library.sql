-- The tables of migrations/sqlite, whose comments explain them. Text is BYTEA, so that it sorts by its bytes whatever the
-- locale, and may hold any character.

CREATE TABLE store (
  identity BYTEA PRIMARY KEY,
  secret BYTEA NOT NULL,
  copying BIGINT NOT NULL DEFAULT 0,
  temporary_bytes BIGINT NOT NULL DEFAULT 0,
  cooked_bytes BIGINT NOT NULL DEFAULT 0
);

-- IDs up to `seq` are not given out, even if no row has them. A sequence would skip one at each rehearsal of a write.
CREATE TABLE counters (
  name BYTEA PRIMARY KEY,
  seq BIGINT NOT NULL
);

-- Writes run one at a time, so IDs rise in the order of the commits.
CREATE FUNCTION give_id() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('SELECT 1 + greatest(0, (SELECT max(id) FROM %I), (SELECT seq FROM counters WHERE name = %L))',
                 TG_TABLE_NAME, TG_TABLE_NAME) INTO NEW.id;
  RETURN NEW;
END $$;

CREATE FUNCTION retire_id() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO counters SELECT convert_to(TG_TABLE_NAME, 'UTF8'), max(id) FROM removed HAVING count(*) > 0
  ON CONFLICT (name) DO UPDATE SET seq = excluded.seq WHERE counters.seq < excluded.seq;
  RETURN NULL;
END $$;

CREATE TABLE projects (
  id BIGINT PRIMARY KEY,
  name_key BYTEA NOT NULL UNIQUE,
  revision BIGINT NOT NULL DEFAULT 0,
  settings BYTEA NOT NULL DEFAULT ''
);

CREATE TABLE assets (
  id BIGINT PRIMARY KEY,
  project BIGINT NOT NULL REFERENCES projects,
  name BYTEA NOT NULL,
  name_key BYTEA NOT NULL UNIQUE,
  type BIGINT NOT NULL,
  head BIGINT NOT NULL,
  developer INTEGER GENERATED ALWAYS AS
    (CAST(substr(name_key, position('/' IN name_key), 12) = '/developers/' AS INTEGER)) STORED
);

CREATE TABLE versions (
  asset BIGINT NOT NULL REFERENCES assets,
  version BIGINT NOT NULL,
  digest BYTEA NOT NULL,
  likeness BYTEA,
  extent DOUBLE PRECISION NOT NULL,
  skeleton_asset BIGINT,
  skeleton_version BIGINT,
  mesh_asset BIGINT,
  mesh_version BIGINT,
  duration DOUBLE PRECISION NOT NULL,
  create_time BIGINT NOT NULL,
  provenance BYTEA NOT NULL,
  manifest BYTEA NOT NULL,
  PRIMARY KEY (asset, version),
  FOREIGN KEY (skeleton_asset, skeleton_version) REFERENCES versions DEFERRABLE INITIALLY DEFERRED,
  FOREIGN KEY (mesh_asset, mesh_version) REFERENCES versions DEFERRABLE INITIALLY DEFERRED
);

CREATE INDEX versions_by_likeness ON versions (likeness, extent) WHERE likeness IS NOT NULL;
CREATE INDEX versions_by_skeleton ON versions (skeleton_asset, skeleton_version);
CREATE INDEX versions_by_mesh ON versions (mesh_asset, mesh_version);
CREATE INDEX versions_by_digest ON versions (digest);

CREATE TABLE uses (
  used_asset BIGINT NOT NULL,
  asset BIGINT NOT NULL REFERENCES assets,
  used_version BIGINT NOT NULL,
  PRIMARY KEY (used_asset, asset, used_version)
);

CREATE INDEX uses_by_asset ON uses (asset);

CREATE TABLE packs (
  name BYTEA PRIMARY KEY,
  size BIGINT NOT NULL,
  unused_since BIGINT NOT NULL
);

CREATE TABLE blobs (
  scope BIGINT NOT NULL,
  digest BYTEA NOT NULL,
  hash BYTEA NOT NULL,
  size BIGINT NOT NULL,
  kind BIGINT NOT NULL,
  decoded_bytes BIGINT NOT NULL,
  width BIGINT NOT NULL,
  skin_joints BIGINT NOT NULL,
  pack BYTEA REFERENCES packs,
  pack_offset BIGINT NOT NULL,
  data BYTEA NOT NULL,
  PRIMARY KEY (scope, digest)
);

CREATE INDEX blobs_by_pack ON blobs (pack, pack_offset) WHERE pack IS NOT NULL;

CREATE TABLE temporaries (
  id BYTEA PRIMARY KEY,
  type BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  digest BYTEA NOT NULL,
  bundle_digest BYTEA NOT NULL,
  duration DOUBLE PRECISION NOT NULL,
  create_time BIGINT NOT NULL,
  expire_time BIGINT NOT NULL,
  manifest BYTEA NOT NULL
);

CREATE INDEX temporaries_by_expiry ON temporaries (expire_time);

CREATE TABLE leases (
  temporary BYTEA NOT NULL,
  digest BYTEA NOT NULL,
  expire_time BIGINT NOT NULL,
  owner BIGINT NOT NULL,
  PRIMARY KEY (temporary, digest)
);

CREATE INDEX leases_by_digest ON leases (digest, owner);
CREATE INDEX leases_by_expiry ON leases (expire_time);

CREATE TABLE cooks (
  id BIGINT PRIMARY KEY,
  recipe BYTEA NOT NULL UNIQUE,
  root_joint BYTEA NOT NULL,
  hash BYTEA NOT NULL,
  data BYTEA NOT NULL
);

CREATE TABLE requests (
  id BYTEA PRIMARY KEY,
  fingerprint BYTEA NOT NULL,
  create_time BIGINT NOT NULL,
  response BYTEA NOT NULL
);

CREATE INDEX requests_by_time ON requests (create_time);

CREATE TABLE users (
  id BIGINT PRIMARY KEY,
  name BYTEA NOT NULL,
  name_key BYTEA NOT NULL UNIQUE,
  admin BIGINT NOT NULL,
  disabled BIGINT NOT NULL
);

CREATE TABLE roles (
  "user" BIGINT NOT NULL REFERENCES users,
  project BIGINT NOT NULL REFERENCES projects,
  role BIGINT NOT NULL,
  PRIMARY KEY ("user", project)
);

CREATE TABLE tokens (
  id BIGINT PRIMARY KEY,
  "user" BIGINT NOT NULL REFERENCES users,
  hash BYTEA NOT NULL UNIQUE,
  description BYTEA NOT NULL,
  create_time BIGINT NOT NULL,
  expire_time BIGINT NOT NULL,
  revoked BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE journal (
  id BIGINT PRIMARY KEY,
  time BIGINT NOT NULL,
  "user" BYTEA NOT NULL,
  action BIGINT NOT NULL,
  project BIGINT NOT NULL,
  asset BIGINT NOT NULL,
  version BIGINT NOT NULL,
  name BYTEA NOT NULL,
  detail BYTEA NOT NULL
);

CREATE TABLE locks (
  asset BIGINT PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  owner BYTEA NOT NULL,
  message BYTEA NOT NULL,
  create_time BIGINT NOT NULL,
  expire_time BIGINT NOT NULL
);

CREATE INDEX locks_by_expiry ON locks (expire_time);

CREATE TABLE label_moves (
  id BIGINT PRIMARY KEY,
  asset BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE,
  name BYTEA NOT NULL,
  name_key BYTEA NOT NULL,
  version BIGINT NOT NULL,
  previous_version BIGINT NOT NULL,
  "user" BYTEA NOT NULL,
  time BIGINT NOT NULL
);

CREATE INDEX label_moves_by_asset ON label_moves (asset, id);

CREATE TABLE labels (
  asset BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE,
  name_key BYTEA NOT NULL,
  move BIGINT NOT NULL UNIQUE REFERENCES label_moves ON DELETE CASCADE,
  PRIMARY KEY (asset, name_key)
);

CREATE TABLE comments (
  id BIGINT PRIMARY KEY,
  asset BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE,
  version BIGINT NOT NULL,
  author BYTEA NOT NULL,
  create_time BIGINT NOT NULL,
  seconds DOUBLE PRECISION,
  joint BYTEA NOT NULL,
  text BYTEA NOT NULL
);

CREATE INDEX comments_by_asset ON comments (asset, id);

CREATE TABLE notes (
  asset BIGINT PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  tags BYTEA NOT NULL,
  description BYTEA NOT NULL
);

-- The server makes the terms, so no parser or dictionary of PostgreSQL's is used.
CREATE TABLE search (
  asset BIGINT PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  duration DOUBLE PRECISION NOT NULL,
  terms TSVECTOR NOT NULL
);

-- Every search reads the list of pending entries whole, so it is kept short.
CREATE INDEX search_by_term ON search USING gin (terms) WITH (gin_pending_list_limit = 256);

CREATE TABLE trash (
  asset BIGINT PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  name_key BYTEA NOT NULL,
  delete_time BIGINT NOT NULL,
  "user" BYTEA NOT NULL
);

CREATE INDEX trash_by_name ON trash (name_key, delete_time, asset);

CREATE TABLE purged (
  asset BIGINT PRIMARY KEY,
  project BIGINT NOT NULL
);

CREATE TABLE pins (
  used_asset BIGINT NOT NULL,
  asset BIGINT NOT NULL REFERENCES assets ON DELETE CASCADE,
  version BIGINT NOT NULL,
  PRIMARY KEY (used_asset, asset)
);

CREATE INDEX pins_by_asset ON pins (asset);

CREATE TABLE arrivals (
  "user" BIGINT NOT NULL,
  digest BYTEA NOT NULL,
  size BIGINT NOT NULL,
  expire_time BIGINT NOT NULL,
  data BYTEA NOT NULL,
  PRIMARY KEY ("user", digest)
);

CREATE INDEX arrivals_by_expiry ON arrivals (expire_time, "user", size);

CREATE TABLE collection (
  id BIGINT PRIMARY KEY
);

CREATE TABLE unmarked (
  asset BIGINT NOT NULL,
  version BIGINT NOT NULL
);

CREATE TABLE external_ids (
  asset BIGINT NOT NULL,
  version BIGINT NOT NULL,
  system BYTEA NOT NULL,
  value BYTEA NOT NULL,
  "user" BYTEA NOT NULL,
  time BIGINT NOT NULL,
  PRIMARY KEY (asset, version, system),
  FOREIGN KEY (asset, version) REFERENCES versions ON DELETE CASCADE
);

-- What recent writes have outdated in the servers' memory. SQLite, with its one server, has no such table.
CREATE TABLE notices (
  id BIGINT PRIMARY KEY,
  -- Tells this row from another with its ID, which a database that has gone back in time would make.
  nonce DOUBLE PRECISION NOT NULL DEFAULT random(),
  -- IDs, separated by commas.
  assets BYTEA NOT NULL,
  any_asset BIGINT NOT NULL,
  access BIGINT NOT NULL,
  journal BIGINT NOT NULL,
  live_id BYTEA NOT NULL
);

INSERT INTO notices (id, assets, any_asset, access, journal, live_id) VALUES (1, '', 0, 0, 0, '');

-- These are compressed already.
ALTER TABLE blobs ALTER data SET STORAGE EXTERNAL;
ALTER TABLE arrivals ALTER data SET STORAGE EXTERNAL;
ALTER TABLE cooks ALTER data SET STORAGE EXTERNAL;

DO $$
DECLARE numbered text;
BEGIN
  FOREACH numbered IN ARRAY
    '{projects, assets, cooks, users, tokens, journal, label_moves, comments, collection}'::text[]
  LOOP
    EXECUTE format('CREATE TRIGGER give_id BEFORE INSERT ON %I FOR EACH ROW WHEN (NEW.id IS NULL)
                    EXECUTE FUNCTION give_id()', numbered);
    EXECUTE format('CREATE TRIGGER retire_id AFTER DELETE ON %I REFERENCING OLD TABLE AS removed
                    FOR EACH STATEMENT EXECUTE FUNCTION retire_id()', numbered);
  END LOOP;
END $$;

-- Each update of one row in a transaction is slower than the last, so a sweep is counted at once.
CREATE FUNCTION count_removed_blobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE store SET temporary_bytes = temporary_bytes - freed
  FROM (SELECT sum(size) AS freed FROM removed WHERE scope = 0) total WHERE freed > 0;
  RETURN NULL;
END $$;

CREATE TRIGGER count_removed_blobs AFTER DELETE ON blobs REFERENCING OLD TABLE AS removed
FOR EACH STATEMENT EXECUTE FUNCTION count_removed_blobs();

CREATE FUNCTION count_temporaries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE store SET temporary_bytes = temporary_bytes + CASE TG_OP WHEN 'INSERT' THEN bytes ELSE -bytes END
  FROM (SELECT sum(length(manifest)) AS bytes FROM changed) total WHERE bytes > 0;
  RETURN NULL;
END $$;

CREATE TRIGGER count_new_temporaries AFTER INSERT ON temporaries REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION count_temporaries();
CREATE TRIGGER count_removed_temporaries AFTER DELETE ON temporaries REFERENCING OLD TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION count_temporaries();

CREATE FUNCTION count_cook() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE store SET cooked_bytes = cooked_bytes + coalesce(length(NEW.data), -length(OLD.data));
  RETURN NULL;
END $$;

CREATE TRIGGER count_cook AFTER INSERT OR DELETE ON cooks FOR EACH ROW EXECUTE FUNCTION count_cook();

CREATE FUNCTION remember_pin() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO pins SELECT NEW.used_asset, id, head FROM assets WHERE id = NEW.asset ON CONFLICT DO NOTHING;
  RETURN NULL;
END $$;

CREATE TRIGGER remember_pin AFTER INSERT ON uses FOR EACH ROW EXECUTE FUNCTION remember_pin();

CREATE FUNCTION unmark_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unmarked SELECT NEW.asset, NEW.version FROM collection;
  RETURN NULL;
END $$;

CREATE TRIGGER unmark_version AFTER INSERT OR UPDATE OF manifest ON versions
FOR EACH ROW EXECUTE FUNCTION unmark_version();

CREATE FUNCTION unmark_asset() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unmarked SELECT asset, version FROM versions, collection WHERE asset = NEW.id;
  RETURN NULL;
END $$;

CREATE TRIGGER unmark_moved_asset AFTER UPDATE OF project ON assets
FOR EACH ROW WHEN (NEW.project <> OLD.project) EXECUTE FUNCTION unmark_asset();
