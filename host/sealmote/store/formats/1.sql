-- Times that end in _at are microseconds since 1970 (UTC), by the observer's clock.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started_at INTEGER NOT NULL,
    stopped_at INTEGER,  -- NULL while it runs, and after a kill
    version TEXT NOT NULL,
    backend TEXT NOT NULL,
    broker TEXT NOT NULL
);

-- The newest session that went live under each key. Older HELLOs are replays.
CREATE TABLE generations (
    node TEXT NOT NULL,
    generation INTEGER NOT NULL,
    session INTEGER NOT NULL,
    PRIMARY KEY (node, generation)
) WITHOUT ROWID;

CREATE TABLE boots (
    id INTEGER PRIMARY KEY,
    node TEXT NOT NULL,
    generation INTEGER NOT NULL,
    boot INTEGER NOT NULL,
    profile TEXT NOT NULL,  -- only 'sealed' is authenticated, so the others are kept apart
    trial_id INTEGER REFERENCES trials,  -- a node starts a new boot for each trial
    about TEXT,  -- JSON: the node's latest description of itself
    started TEXT,  -- why it began: a kind of reset, or the crash before it
    stored INTEGER NOT NULL DEFAULT 0,
    last_message INTEGER,
    UNIQUE (node, generation, boot, profile)
);

CREATE INDEX boots_of_trials ON boots (trial_id) WHERE trial_id IS NOT NULL;

CREATE TABLE setups (
    id INTEGER PRIMARY KEY,
    profile TEXT NOT NULL,
    transport TEXT NOT NULL,
    agreement TEXT,
    curve TEXT,
    cipher TEXT,
    about TEXT
);

-- One row for each frame of readings that was accepted.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs,
    boot_id INTEGER NOT NULL REFERENCES boots,
    setup_id INTEGER NOT NULL REFERENCES setups,
    received_at INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    readings INTEGER NOT NULL,
    resend INTEGER NOT NULL,
    payload_bytes INTEGER NOT NULL,
    frame_bytes INTEGER NOT NULL,
    envelope_bytes INTEGER,
    ack_bytes INTEGER,
    ack_envelope_bytes INTEGER,
    decrypt_us INTEGER,
    -- Only on the first message after a handshake
    handshake_bytes INTEGER,
    handshake_us INTEGER,
    node_key_us INTEGER,
    observer_key_us INTEGER,
    -- Filled in when the node's next frame brings its timings
    encrypt_us INTEGER,
    sent_ticks INTEGER,
    round_us INTEGER,
    hold_us INTEGER,
    transport_us INTEGER,
    transport_bound_us INTEGER
);

CREATE TABLE readings (
    boot_id INTEGER NOT NULL REFERENCES boots,
    seq INTEGER NOT NULL,
    message_id INTEGER NOT NULL,  -- the first that carried it
    taken_at INTEGER,
    temperature INTEGER,  -- 0.01 degC
    humidity INTEGER,  -- 0.001 %RH
    pressure INTEGER,  -- 0.1 Pa
    PRIMARY KEY (boot_id, seq)
) WITHOUT ROWID;

CREATE TABLE health (
    boot_id INTEGER NOT NULL REFERENCES boots,
    received_at INTEGER NOT NULL,
    taken INTEGER NOT NULL,
    dropped INTEGER NOT NULL,
    held INTEGER NOT NULL,
    free_heap_bytes INTEGER,
    signal_dbm INTEGER,
    PRIMARY KEY (boot_id, received_at)
) WITHOUT ROWID;

CREATE TABLE rejections (
    node TEXT NOT NULL,  -- empty for a name that was never enrolled
    cause TEXT NOT NULL,
    frames INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    PRIMARY KEY (node, cause)
) WITHOUT ROWID;

CREATE TABLE experiments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    plan TEXT NOT NULL,  -- JSON, with every default filled in
    seed INTEGER NOT NULL,
    version TEXT NOT NULL,
    started_at INTEGER NOT NULL
);

-- One combination of settings. A plan may list the same one twice.
CREATE TABLE cells (
    id INTEGER PRIMARY KEY,
    experiment_id INTEGER NOT NULL REFERENCES experiments,
    profile TEXT NOT NULL,
    transport TEXT NOT NULL,
    agreement TEXT,  -- these three are NULL for 'plain'
    curve TEXT,
    cipher TEXT,
    payload_bytes INTEGER,  -- what the plaintext is padded to; NULL for no padding
    interval_ms INTEGER NOT NULL,
    cpu_mhz INTEGER  -- NULL leaves the node's clock as it is
);

-- One node in one cell, once. A block has a trial of each cell, in random order. When a block is
-- interrupted, the trials that it had begun are marked so, and it is given new ones.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    cell_id INTEGER NOT NULL REFERENCES cells,
    node TEXT NOT NULL,
    block INTEGER NOT NULL,  -- from 1
    warmup_ms INTEGER NOT NULL,  -- messages before started_at plus this are not analysed
    duration_ms INTEGER NOT NULL,  -- the warm-up included
    -- 'waiting', 'running', 'done', 'interrupted', or 'refused' by a node that cannot run the cell
    state TEXT NOT NULL DEFAULT 'waiting',
    cause TEXT,  -- of an interruption or a refusal, in words
    offered_boot INTEGER,  -- the id of the boot that was sent the cell
    started_at INTEGER,
    ended_at INTEGER,
    taken INTEGER  -- readings, by the node's own sealed count, the warm-up included
);
CREATE INDEX open_trials ON trials (node, id) WHERE state IN ('waiting', 'running');
