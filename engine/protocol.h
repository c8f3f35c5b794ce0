#pragma once

/* What the daemon and a worker say to each other: one JSON object a line, on the worker's standard input and
 * output.
 *
 *     weir worker --data DIR --lane heavy|light|spark --memory BYTES --threads N [--allow-path DIR]...
 *
 * BYTES is the whole slot. A worker takes one request at a time, may send {"progress": 0..1} lines, which
 * count all of the flow's slices, and then sends one reply, which has an "outcome". It exits when its input
 * ends. To stop a job, the daemon kills the worker.
 *
 * Every reply has peak_memory_bytes, and one of these outcomes:
 *     done     finished
 *     more     a slice is finished: commit it and send the same request again
 *     promote  too much for a light slot, as "reason" says; nothing was written: send it to the heavy lane,
 *              or with "lane": "spark", which a heavy worker may say too, to that one
 *     failed   error: {code, message}, with a code as error_code_name spells it
 * "commit", where present, is for commit_apply.
 *
 * {"kind": "build", "pipeline_id"?, "spec", "explain"?, "print_specs"?, "only_shown"?}
 *     The reply also has what pipeline/builder.h lists. With only_shown, "flows_text" takes the place of
 * "graph": its flows as JSON text, without their definitions.
 *
 *     spec is the API's, with the update's parameters merged into its configuration. A failure also has
 * "errors", a list of every message. Success has "graph": {"flows": [...], "views": [...]}. Inputs come
 * before their readers, and the flows of one table stand together. A flow has the members of GraphFlow in
 * openapi.yaml, and a "definition" (pipeline/saved_datasets.h). A published view is {name, comment?,
 * definition}. A pipeline's graph is the same as long as "stamp", a string beside "graph", is: a request that
 * carries the last "stamp" may get "unchanged": true in place of a graph, and then "lulls" (engine/lull.h).
 *
 * {"kind": "flow", "attempt", "update_id", "flow", "full_refresh", "reset_checkpoint", "force",
 *  "continuation"?, "split"?}
 *     attempt is a UUID; continuation is what the previous slice's reply had under that name. A heavy job
 * that ran out of memory is sent again with "split": how often it has done so since its last commit. The
 * reply has strategy          snapshot, append, skip, row_by_row, merge, affected_keys or recompute reason in
 * words rows_in, rows_out, rows_deleted, bytes_out, dropped_records expectations      [{name, passed_records,
 * failed_records}] fraction_done     of the flow's work in this update, 0..1 planning          only for
 * views: the details of a planning_information event
 *
 *     The reply may also have quarantined_records, rescued_records, and a warning for the user.
 *
 *     Where the update may use Spark, the request also has spark_rows (a string: heavy work on more rows than
 *     that is promoted to Spark's lane) and spark_settings. In that lane the application is ready before the
 * request comes, and the reply has spark: {statements, decoded_bytes, kept_embedded?}.
 *
 *     The request says "continuous" if the flow will soon run again. The reply may have waiting_files,
 * [{path, reason}]: the first few that could not be read to their end yet.
 *
 * {"kind": "look", "flow"}
 *     Lists the flow's files and writes nothing. The reply has a signature that changes when they do, the
 * folders to watch, listing_ms, and volatile: the flow's result changes with time alone.
 *
 * {"kind": "reread", "of", "version"}
 *     Fails unless the files that the table "of" has read since that version can be read again.
 *
 * {"kind": "upkeep", "attempt", "table", "now_ms", "oldest_reader_ms"}
 *     The times are by the daemon's steady clock.
 *     Never at the same time as a flow's job on that table. The reply has strategy (compact, checkpoint,
 * vacuum or skip), reason, rows_in and rows_out. Upkeep that is due again afterwards is asked for again.
 *
 * {"kind": "query", "statement", "folder", "catalog"?, "schema"?, "time_zone"?, "markers"?, LIMITS?}
 *     Writes into the existing folder columns.json, the Statement Execution API's list of columns, and the
 *     rows as 0.json, 1.json ..., each a JSON array of rows, which are arrays of strings and nulls; arrays,
 *     maps and structs are JSON text. markers are as sql/source.h has them.
 *
 *     The LIMITS: row_limit and byte_limit cut rows off; more than most_bytes of rows fail the query, with
 *     the advice in remedy, as do more than spill_bytes of spilled data; and one_thread leaves the other
 * cores alone.
 *
 *     The reply has column_count, chunks (a row count for each, at least one), bytes (of all files) and
 * truncated.
 */

/* The name of the thread that reports progress. That it runs is no sign that a job advances. */
#define PROGRESS_THREAD "progress"
