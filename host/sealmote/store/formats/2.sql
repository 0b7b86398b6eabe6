-- Format 2, made from format 1. Its tables that are not named here stay as they are.
--
-- A commit must write as few pages as it can, because each wears the card by a page. So a frame only
-- appends to one log, which has no index, and all that is kept by node or by time is brought up to
-- date in bulk (see summaries.py). A reader adds what lies beyond the cursor 'summaries'.
--
-- steady_ms is the store's own clock, which setting the date does not move (see steady_clock.py).

CREATE TABLE nodes (
    name TEXT PRIMARY KEY,
    boot_id INTEGER,  -- the one that was heard last
    sealed_about TEXT,  -- JSON: its latest authenticated description of itself
    -- Of its app, if it has one now
    layout_id INTEGER REFERENCES layouts,
    interval_ms INTEGER,
    faults BLOB,  -- lines of text, as the node sent them
    -- Up to the cursor, over all its boots
    stored INTEGER NOT NULL DEFAULT 0,
    taken INTEGER NOT NULL DEFAULT 0,
    last_message INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE boot_log (
    id INTEGER PRIMARY KEY,
    node TEXT NOT NULL,
    generation INTEGER NOT NULL,
    profile TEXT NOT NULL,  -- only 'sealed' is authenticated, so the others are kept apart
    boot INTEGER NOT NULL,  -- as the node numbered it
    reuse INTEGER NOT NULL DEFAULT 0,  -- how many earlier starts had that number too
    key_id TEXT,  -- tells two keys of one generation apart, and reveals neither
    trial_id INTEGER REFERENCES trials,  -- a node starts a new boot for each trial
    about TEXT,  -- JSON: the node's latest description of itself
    started TEXT,  -- why it began: a kind of reset, or the crash before it
    first_message INTEGER NOT NULL DEFAULT 0,  -- none of its messages has a lower id
    -- Up to the cursor
    stored INTEGER NOT NULL DEFAULT 0,
    next_seq INTEGER NOT NULL DEFAULT 0,  -- one above the highest that arrived
    taken INTEGER NOT NULL DEFAULT 0,  -- next_seq, or the node's own count if that is higher
    last_message INTEGER NOT NULL DEFAULT 0,
    last_health INTEGER NOT NULL DEFAULT 0,
    UNIQUE (node, generation, profile, boot, reuse)
);
CREATE INDEX boot_log_of_trials ON boot_log (trial_id) WHERE trial_id IS NOT NULL;

-- One row for each frame of readings that was accepted, in the order of arrival.
CREATE TABLE message_log (
    id INTEGER PRIMARY KEY,
    previous INTEGER NOT NULL DEFAULT 0,  -- the id of the node's message before this one
    steady_ms INTEGER NOT NULL DEFAULT 0,
    run_id INTEGER NOT NULL REFERENCES runs,
    boot_id INTEGER NOT NULL REFERENCES boot_log,
    setup_id INTEGER NOT NULL REFERENCES setups,
    received_at INTEGER NOT NULL,
    first_seq INTEGER NOT NULL,
    readings INTEGER NOT NULL,
    added INTEGER NOT NULL DEFAULT 0,  -- how many of them were new
    -- Its reading, if it carried just one and that was new. Those of a batch are in batch_log.
    taken_at INTEGER,
    temperature_centi_c INTEGER,
    humidity_milli_pct INTEGER,
    pressure_deci_pa INTEGER,
    declared TEXT,  -- JSON: the reading's other values, by their id in declarations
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
    transport_bound_us INTEGER,
    room BLOB  -- holds their place until then, so that filling them in splits no page
);

CREATE TABLE batch_log (
    message_id INTEGER NOT NULL REFERENCES message_log,  -- the first that carried it
    seq INTEGER NOT NULL,
    taken_at INTEGER,
    temperature_centi_c INTEGER,
    humidity_milli_pct INTEGER,
    pressure_deci_pa INTEGER,
    declared TEXT,
    PRIMARY KEY (message_id, seq)
) WITHOUT ROWID;

CREATE TABLE health_log (
    id INTEGER PRIMARY KEY,
    boot_id INTEGER NOT NULL REFERENCES boot_log,
    steady_ms INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    taken INTEGER NOT NULL,
    dropped INTEGER NOT NULL,
    held INTEGER NOT NULL,
    free_heap_bytes INTEGER,
    signal_dbm INTEGER,
    free_system_bytes INTEGER
);

-- Which key the row in generations is about, and whether its node's counters have gone back.
CREATE TABLE key_states (
    node TEXT NOT NULL,
    generation INTEGER NOT NULL,
    key_id TEXT,
    warning TEXT,  -- 'went_back', or 'doubled' while an older HELLO is being refused
    PRIMARY KEY (node, generation)
) WITHOUT ROWID;

-- One row: both clocks when the last observer started or stopped.
CREATE TABLE clock (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    steady_ms INTEGER NOT NULL,
    wall_at INTEGER NOT NULL,
    stopwatch_ms INTEGER NOT NULL,
    running INTEGER NOT NULL
);

-- How far each follower of the logs has come. Retention deletes nothing beyond any of them.
CREATE TABLE cursors (
    name TEXT PRIMARY KEY,
    message INTEGER NOT NULL DEFAULT 0,
    health INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO cursors (name) VALUES ('summaries');

-- A value as an app declared it. Any change makes a new row, so nothing is ever relabelled.
CREATE TABLE declarations (
    id INTEGER PRIMARY KEY,
    node TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    unit TEXT,
    decimals INTEGER,
    device_class TEXT,
    low NUMERIC,
    high NUMERIC,
    step NUMERIC
);
CREATE INDEX declarations_of_node ON declarations (node);

-- All that an app declared at one start.
CREATE TABLE layouts (
    id INTEGER PRIMARY KEY,
    node TEXT NOT NULL,
    digest BLOB NOT NULL,  -- by which the node names it
    declarations TEXT NOT NULL,  -- JSON: their ids, in order
    UNIQUE (node, digest)
);

-- The last few of each node, for the dashboard.
CREATE TABLE rejected_frames (
    node TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    start BLOB NOT NULL,
    size INTEGER NOT NULL,
    cause TEXT NOT NULL
);
CREATE INDEX rejected_frames_of_node ON rejected_frames (node);

-- One quantity of one node. A new unit or source makes a new series.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    node TEXT NOT NULL,
    profile TEXT NOT NULL,
    runtime TEXT NOT NULL,  -- these two are empty where the node did not say
    sensor TEXT NOT NULL,
    name TEXT NOT NULL,  -- of a declared value: its own, a space, and its unit
    UNIQUE (node, profile, runtime, sensor, name)
);

-- Time comes first in the key, so that bringing a thousand nodes up to date touches few pages.
CREATE TABLE summaries (
    step_s INTEGER NOT NULL,
    slot INTEGER NOT NULL,  -- it begins slot * step_s seconds after 1970
    series_id INTEGER NOT NULL REFERENCES series,
    count INTEGER NOT NULL,
    least REAL NOT NULL,
    total REAL NOT NULL,
    most REAL NOT NULL,
    PRIMARY KEY (step_s, slot, series_id)
) WITHOUT ROWID;

-- Where in the log to look for the readings that were taken in an hour.
CREATE TABLE hours (
    hour INTEGER PRIMARY KEY,  -- since 1970
    first_message INTEGER NOT NULL,
    last_message INTEGER NOT NULL
);

-- What waits to go down to a node.
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    token BLOB NOT NULL UNIQUE,  -- its id on the wire: random, since a restored store reuses ids
    node TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,  -- of what it sets
    unit TEXT,
    value NUMERIC,
    queued_at INTEGER NOT NULL,
    booted_at INTEGER NOT NULL,  -- the computer, by its wall clock then
    expires_stopwatch_us INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',  -- see orders.py
    sent_at INTEGER,
    carried_by BLOB  -- the ACK that last took it down
);
CREATE INDEX orders_of_node ON orders (node, id);
CREATE INDEX open_orders ON orders (id) WHERE state IN ('waiting', 'sent');

-- Moving what format 1 held. A boot keeps the count of its readings that retention deleted, and
-- the rest is counted again when the cursor passes it.

INSERT INTO boot_log (id, node, generation, profile, boot, trial_id, about, started, first_message,
    stored, taken, last_message)
SELECT id, node, generation, profile, boot, trial_id, about, started,
    ifnull((SELECT min(message_id) FROM readings WHERE boot_id = b.id), 0),
    stored - (SELECT count(*) FROM readings WHERE boot_id = b.id),
    iif(profile = 'expired', ifnull((SELECT max(taken) FROM health WHERE boot_id = b.id), 0), 0),
    ifnull(last_message, 0)
FROM boots b;

INSERT INTO nodes (name, boot_id, stored, taken, sealed_about)
SELECT node, max(id), sum(stored), sum(taken), (
    SELECT about FROM boot_log WHERE node = b.node AND profile = 'sealed' AND about IS NOT NULL
    ORDER BY id DESC LIMIT 1
) FROM boot_log b GROUP BY node;

-- follows(group, id) gives the id that it was last given for that group, and shows progress.
INSERT INTO message_log
SELECT m.id, follows(b.node, m.id), min(m.received_at / 1000, strftime('%s') * 1000), m.run_id,
    m.boot_id, m.setup_id, m.received_at, m.first_seq, m.readings,
    iif(m.readings = 1, r.seq IS NOT NULL, (
        SELECT count(*) FROM readings WHERE boot_id = m.boot_id AND message_id = m.id
        AND seq BETWEEN m.first_seq AND m.first_seq + m.readings - 1
    )),
    r.taken_at, r.temperature, r.humidity, r.pressure, NULL,
    m.resend, m.payload_bytes, m.frame_bytes, m.envelope_bytes, m.ack_bytes, m.ack_envelope_bytes,
    m.decrypt_us, m.handshake_bytes, m.handshake_us, m.node_key_us, m.observer_key_us, m.encrypt_us,
    m.sent_ticks, m.round_us, m.hold_us, m.transport_us, m.transport_bound_us, NULL
FROM messages m CROSS JOIN boots b ON b.id = m.boot_id
LEFT JOIN readings r
    ON m.readings = 1 AND r.boot_id = m.boot_id AND r.seq = m.first_seq AND r.message_id = m.id
ORDER BY m.id;

INSERT INTO batch_log
SELECT m.id, r.seq, r.taken_at, r.temperature, r.humidity, r.pressure, NULL
FROM messages m CROSS JOIN readings r ON r.boot_id = m.boot_id AND r.message_id = m.id
    AND r.seq BETWEEN m.first_seq AND m.first_seq + m.readings - 1
WHERE m.readings > 1 ORDER BY m.id, r.seq;

INSERT INTO health_log (boot_id, steady_ms, received_at, taken, dropped, held, free_heap_bytes,
    signal_dbm)
SELECT boot_id, min(received_at / 1000, strftime('%s') * 1000), received_at, taken, dropped, held,
    free_heap_bytes, signal_dbm
FROM health WHERE boot_id NOT IN (SELECT id FROM boots WHERE profile = 'expired')
ORDER BY received_at;

DROP TABLE readings;
DROP TABLE health;
DROP TABLE messages;
DROP TABLE boots;

-- Each reading, with the columns of the message that first carried it.
CREATE VIEW reading_log AS
SELECT m.id AS message_id, ifnull(x.seq, m.first_seq) AS seq,
    ifnull(m.taken_at, x.taken_at) AS taken_at,
    ifnull(m.temperature_centi_c, x.temperature_centi_c) AS temperature_centi_c,
    ifnull(m.humidity_milli_pct, x.humidity_milli_pct) AS humidity_milli_pct,
    ifnull(m.pressure_deci_pa, x.pressure_deci_pa) AS pressure_deci_pa,
    ifnull(m.declared, x.declared) AS declared,
    m.previous, m.steady_ms, m.boot_id, m.setup_id, m.received_at, m.readings, m.resend,
    m.payload_bytes, m.frame_bytes, m.envelope_bytes, m.ack_bytes, m.ack_envelope_bytes,
    m.decrypt_us, m.handshake_bytes, m.handshake_us, m.node_key_us, m.observer_key_us, m.encrypt_us,
    m.round_us, m.hold_us, m.transport_us, m.transport_bound_us
FROM message_log m LEFT JOIN batch_log x ON x.message_id = m.id
WHERE m.added;

-- The views below are public. All but the first two have the columns of format 1's tables.

CREATE VIEW readings_in_units AS
SELECT b.node, b.generation, b.boot + (b.reuse << 32) AS boot, r.seq,
    strftime('%Y-%m-%dT%H:%M:%fZ', (r.taken_at - (r.taken_at % 1000 + 1000) % 1000) / 1e6,
        'unixepoch') AS time,
    r.temperature_centi_c / 100.0 AS temperature_c,
    r.humidity_milli_pct / 1000.0 AS humidity_pct,
    r.pressure_deci_pa / 1000.0 AS pressure_hpa,
    b.profile = 'sealed' AS authenticated,
    ifnull(r.temperature_centi_c NOT BETWEEN -6000 AND 10500
        OR r.pressure_deci_pa NOT BETWEEN 200000 AND 1250000, 0) AS sensor_fault,
    r.message_id AS message
FROM reading_log r JOIN boot_log b ON b.id = r.boot_id;

CREATE VIEW declared_in_units AS
SELECT b.node, b.generation, b.boot + (b.reuse << 32) AS boot, r.seq,
    strftime('%Y-%m-%dT%H:%M:%fZ', (r.taken_at - (r.taken_at % 1000 + 1000) % 1000) / 1e6,
        'unixepoch') AS time,
    d.name, j.value, d.unit, d.kind
FROM reading_log r JOIN boot_log b ON b.id = r.boot_id, json_each(r.declared) j
JOIN declarations d ON d.id = j.key;

CREATE VIEW readings AS
SELECT boot_id, seq, message_id, taken_at, temperature_centi_c AS temperature,
    humidity_milli_pct AS humidity, pressure_deci_pa AS pressure
FROM reading_log;

CREATE VIEW messages AS
SELECT id, run_id, boot_id, setup_id, received_at, first_seq, readings, resend, payload_bytes,
    frame_bytes, envelope_bytes, ack_bytes, ack_envelope_bytes, decrypt_us, handshake_bytes,
    handshake_us, node_key_us, observer_key_us, encrypt_us, sent_ticks, round_us, hold_us,
    transport_us, transport_bound_us
FROM message_log;

CREATE VIEW boots AS
SELECT b.id, b.node, b.generation, b.boot + (b.reuse << 32) AS boot, b.profile, b.trial_id, b.about,
    b.started, b.stored + ifnull(new.added, 0) AS stored,
    ifnull(new.last_message, nullif(b.last_message, 0)) AS last_message
FROM boot_log b LEFT JOIN (
    SELECT boot_id, sum(added) AS added, max(id) AS last_message FROM message_log
    WHERE id > (SELECT message FROM cursors WHERE name = 'summaries') GROUP BY boot_id
) new ON new.boot_id = b.id;

CREATE VIEW health AS
SELECT boot_id, received_at, taken, dropped, held, free_heap_bytes, signal_dbm FROM health_log
UNION ALL SELECT id, 0, taken, 0, 0, NULL, NULL FROM boot_log WHERE profile = 'expired';
