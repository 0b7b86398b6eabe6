-- Format 3, made from format 2.

-- What each node last said, in a sealed frame, of what it runs and of its update.
CREATE TABLE installs (
    node TEXT PRIMARY KEY,
    mark BLOB,  -- empty if the node takes no updates. home/manifests.py describes it
    key_id TEXT,  -- under which it said that, and
    called TEXT,  -- under which name
    trial_mark BLOB,
    update_id BLOB,
    received_bytes INTEGER,
    cause TEXT  -- why that update failed
) WITHOUT ROWID;

-- For the outputs that keep a copy of the readings under their nodes' names.
CREATE TABLE renames (id INTEGER PRIMARY KEY, old TEXT NOT NULL, new TEXT NOT NULL);

ALTER TABLE cells ADD COLUMN wifi_power_saving INTEGER;  -- NULL leaves the node's as it is
ALTER TABLE cells ADD COLUMN deep_sleep INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN source_commit TEXT;  -- NULL unless it was run from a checkout
