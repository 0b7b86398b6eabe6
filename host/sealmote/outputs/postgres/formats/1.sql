-- The views are public, and the tables are not. A released step never changes.

-- One store of one home. A home whose store was lost has a second.
CREATE TABLE sealmote.sources (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    home text NOT NULL,
    message bigint NOT NULL DEFAULT 0,  -- the last that is here, and
    received_at bigint NOT NULL DEFAULT 0,  -- when it came to the home
    renames jsonb NOT NULL DEFAULT '[]'  -- those of the store's that have been made here
);

CREATE TABLE sealmote.reading_rows (
    source integer NOT NULL,
    node text NOT NULL,
    generation bigint NOT NULL,
    boot bigint NOT NULL,
    seq bigint NOT NULL,
    time timestamptz,
    temperature_c double precision,
    humidity_pct double precision,
    pressure_hpa double precision,
    profile text,
    transport text,
    agreement text,
    curve text,
    cipher text,
    runtime text,
    sensor text,
    backend text,
    firmware text,
    message bigint NOT NULL,
    readings bigint,
    resend boolean,
    node_key_us bigint,
    encrypt_us bigint,
    transport_us bigint,
    transport_bound_us bigint,
    observer_key_us bigint,
    decrypt_us bigint,
    round_trip_us bigint,
    hold_us bigint,
    handshake_us bigint,
    payload_bytes bigint,
    frame_bytes bigint,
    envelope_bytes bigint,
    ack_bytes bigint,
    ack_envelope_bytes bigint,
    handshake_bytes bigint,
    authenticated boolean NOT NULL,
    experiment text,
    cell bigint,
    block bigint,
    trial bigint,
    sensor_fault boolean,
    received_at bigint NOT NULL,  -- microseconds since 1970. With `message`, it identifies a store
    dew_point_c double precision,
    sea_level_pressure_hpa double precision,
    declared jsonb,  -- an app's values, and
    units jsonb,  -- their units, by name
    PRIMARY KEY (source, message, seq)
);
CREATE INDEX ON sealmote.reading_rows (time);

-- What a home sent, and then lost by being restored from a backup.
CREATE TABLE sealmote.lost_rows (LIKE sealmote.reading_rows);

CREATE TABLE sealmote.trial_rows (
    source integer,
    trial bigint,
    is_done boolean NOT NULL,
    warm_at bigint NOT NULL,
    PRIMARY KEY (source, trial)
);

CREATE VIEW sealmote.readings AS
SELECT s.home,
    r.node, r.generation, r.boot, r.seq, r.time, r.temperature_c, r.humidity_pct,
    r.pressure_hpa, r.profile, r.transport, r.agreement, r.curve, r.cipher, r.runtime, r.sensor,
    r.backend, r.firmware, r.message, r.readings, r.resend, r.node_key_us, r.encrypt_us,
    r.transport_us, r.transport_bound_us, r.observer_key_us, r.decrypt_us, r.round_trip_us,
    r.hold_us, r.handshake_us, r.payload_bytes, r.frame_bytes, r.envelope_bytes, r.ack_bytes,
    r.ack_envelope_bytes, r.handshake_bytes, r.authenticated, r.experiment, r.cell, r.block,
    r.trial, t.is_done AND r.received_at >= t.warm_at AS analysed, r.sensor_fault,
    r.dew_point_c, r.sea_level_pressure_hpa, r.declared, r.units
FROM sealmote.reading_rows r JOIN sealmote.sources s ON s.id = r.source
LEFT JOIN sealmote.trial_rows t ON (t.source, t.trial) = (r.source, r.trial);

CREATE VIEW sealmote.declared AS
SELECT home, node, generation, boot, seq, time, d.key AS name, d.value::double precision AS value,
    units ->> d.key AS unit, authenticated, runtime, sensor
FROM sealmote.readings, jsonb_each_text(declared) d;

CREATE VIEW sealmote.lost_in_restores AS
SELECT s.home, r.node, r.generation, r.boot, r.seq, r.time, r.temperature_c, r.humidity_pct,
    r.pressure_hpa, r.declared, r.units, r.authenticated, r.runtime, r.sensor, r.sensor_fault
FROM sealmote.lost_rows r JOIN sealmote.sources s ON s.id = r.source;
