CREATE TABLE notes (
  asset INTEGER PRIMARY KEY REFERENCES assets ON DELETE CASCADE,
  -- Separated by commas.
  tags TEXT NOT NULL,
  description TEXT NOT NULL
) STRICT;

-- A row for each asset, with the asset's ID. The server makes the terms, so the tokenizer only splits them at spaces.
CREATE VIRTUAL TABLE search USING fts5 (duration UNINDEXED, terms, tokenize = ascii, detail = none, columnsize = 0);
-- A list is skipped through by whole pages, so small ones make a rare term beside a common one several times cheaper.
INSERT INTO search (search, rank) VALUES ('pgsz', 250);

CREATE TRIGGER unindex_removed_asset AFTER DELETE ON assets
BEGIN DELETE FROM search WHERE rowid = old.id; END;
