#pragma once

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the command line itself is wrong. */
enum { EXIT_MISUSE = 2 };

/* Each takes its own name as argv[0] and returns the exit status. */
int command_init(int argc, char **argv);
int command_serve(int argc, char **argv);
int command_run(int argc, char **argv);
int command_validate(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_ingest(int argc, char **argv);
int command_sql(int argc, char **argv);
int command_deploy(int argc, char **argv);
int command_list(int argc, char **argv);
int command_start(int argc, char **argv);
int command_follow(int argc, char **argv);
int command_stop(int argc, char **argv);
int command_status(int argc, char **argv);
int command_tables(int argc, char **argv);
int command_checkpoints(int argc, char **argv);
int command_events(int argc, char **argv);
int command_delete(int argc, char **argv);
int command_restore_table(int argc, char **argv);
int command_backup(int argc, char **argv);
int command_restore(int argc, char **argv);
int command_check(int argc, char **argv);
int command_token(int argc, char **argv);
int command_worker(int argc, char **argv);
