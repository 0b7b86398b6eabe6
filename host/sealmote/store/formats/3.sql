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

-- These two stand apart, so that `cells` and `experiments` keep the columns that scripts expect.
CREATE TABLE cell_power (
    id INTEGER PRIMARY KEY REFERENCES cells,
    wifi_power_saving INTEGER,  -- NULL leaves the node's as it is
    deep_sleep INTEGER NOT NULL
);
CREATE TABLE commits (id INTEGER PRIMARY KEY REFERENCES experiments, source_commit TEXT);

CREATE VIEW whole_cells AS SELECT * FROM cells LEFT JOIN cell_power USING (id);
