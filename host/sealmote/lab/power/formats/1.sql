-- Times that end in _at are microseconds since 1970 (UTC), by the observer's clock.

-- One sitting of a meter, or one imported log.
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- so that `power remove ID`, run twice, takes one
    node TEXT,  -- NULL if the user named none
    source TEXT NOT NULL,  -- 'meter', 'import' or 'simulated'
    meter TEXT NOT NULL,  -- the model's title, or the log's file name
    current_step_a REAL,  -- the meter's resolution, if it is known
    digest TEXT UNIQUE,  -- of an imported log's samples, so that it is never added twice
    aligned INTEGER NOT NULL DEFAULT 1  -- 0 if its times count from 0, and so match no run
);

-- From one sample to a later one, with no gap between. Signs are the meter's.
CREATE TABLE bins (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    started_at INTEGER NOT NULL,
    length_us INTEGER NOT NULL,
    steps INTEGER NOT NULL,  -- from a sample to the next
    joules REAL NOT NULL,
    coulombs REAL NOT NULL,
    peak_w REAL NOT NULL,
    PRIMARY KEY (recording_id, started_at)
) WITHOUT ROWID;

CREATE TABLE gaps (
    recording_id INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    started_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (recording_id, started_at)
) WITHOUT ROWID;
