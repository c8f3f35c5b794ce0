#pragma once

/* The format of state.db, kept in its user_version. */
#define SCHEMA_VERSION 1

/* Pipelines, updates, attempts and events. */
extern const char schema_of_pipelines[];
/* Tables, their files and history, and the flows' checkpoints. */
extern const char schema_of_tables[];
/* What it takes to restore a table to an earlier version. */
extern const char schema_of_history[];
