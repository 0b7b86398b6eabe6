-- Lets a command read format 2 without changing it.

CREATE TEMP TABLE installs (node, mark, key_id, called, trial_mark, update_id, received_bytes, cause);

CREATE TEMP TABLE renames (id, old, new);

CREATE TEMP VIEW whole_cells AS SELECT *, NULL AS wifi_power_saving, 0 AS deep_sleep FROM cells;

CREATE TEMP TABLE commits (id, source_commit);
