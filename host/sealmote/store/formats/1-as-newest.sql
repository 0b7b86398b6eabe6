-- Lets a command read format 1 without changing it. These last as long as its connection, and have
-- what the readers use of the newest format. Format 1's counts are always up to date.

CREATE TEMP VIEW cursors AS SELECT 'summaries' AS name, 1 << 62 AS message, 1 << 62 AS health;

CREATE TEMP VIEW hours AS SELECT NULL AS hour, 0 AS first_message, 1 << 62 AS last_message;

CREATE TEMP TABLE key_states (node, generation, key_id, warning);

CREATE TEMP TABLE declarations (id, node, kind, name, unit, decimals, device_class, low, high, step);

CREATE TEMP TABLE rejected_frames (node, received_at, start, size, cause);

CREATE TEMP TABLE layouts (id, node, digest, declarations);

CREATE TEMP TABLE orders (id, token, node, kind, name, unit, value, queued_at, booted_at,
    expires_stopwatch_us, state, sent_at, carried_by);

CREATE TEMP TABLE installs (node, mark, key_id, called, trial_mark, update_id, received_bytes, cause);

CREATE TEMP TABLE renames (id, old, new);

CREATE TEMP TABLE clock (id, steady_ms, wall_at, stopwatch_ms, running);

-- A report is known by its boot and its time.
CREATE TEMP VIEW health_log AS
SELECT *, received_at AS id, received_at / 1000 AS steady_ms, NULL AS free_system_bytes FROM health;

CREATE TEMP VIEW message_log AS
SELECT *, received_at / 1000 AS steady_ms, 1 AS added, ifnull((
    SELECT message_id FROM readings
    WHERE boot_id = m.boot_id AND seq < m.first_seq + m.readings AND message_id < m.id
    ORDER BY seq DESC LIMIT 1
), (
    SELECT last_message FROM boots
    WHERE node = (SELECT node FROM boots WHERE id = m.boot_id) AND last_message < m.id
    ORDER BY last_message DESC LIMIT 1
)) AS previous
FROM messages m;

CREATE TEMP VIEW reading_log AS
SELECT m.*, m.id AS message_id, r.seq, r.taken_at, r.temperature AS temperature_centi_c,
    r.humidity AS humidity_milli_pct, r.pressure AS pressure_deci_pa, NULL AS declared
FROM message_log m
CROSS JOIN readings r ON r.boot_id = m.boot_id AND r.message_id = m.id
    AND r.seq BETWEEN m.first_seq AND m.first_seq + m.readings - 1;

CREATE TEMP VIEW boot_log AS
SELECT id, node, generation, profile, boot, 0 AS reuse, trial_id, about, started, stored, next_seq,
    max(next_seq, ifnull((SELECT max(taken) FROM health WHERE boot_id = b.id), 0)) AS taken,
    ifnull(last_message, 0) AS last_message,
    ifnull((SELECT max(received_at) FROM health WHERE boot_id = b.id), 0) AS last_health
FROM (
    SELECT *, ifnull((SELECT max(seq) + 1 FROM readings WHERE boot_id = boots.id), 0) AS next_seq
    FROM boots
) b;

CREATE TEMP VIEW nodes AS
SELECT node AS name, max(id) AS boot_id, sum(stored) AS stored, sum(taken) AS taken,
    max(last_message) AS last_message, NULL AS layout_id, NULL AS interval_ms, NULL AS faults
FROM boot_log GROUP BY node;

CREATE TEMP VIEW whole_cells AS SELECT *, NULL AS wifi_power_saving, 0 AS deep_sleep FROM cells;

CREATE TEMP TABLE commits (id, source_commit);
