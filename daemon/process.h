#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include <sys/types.h>

/* A child process, which dies with the daemon. */
typedef struct {
    pid_t pid;
    bool alive; /* started and not reaped: after that, its pid may be anybody's */
    int input;  /* the daemon's ends of two pipes, which do not block; the caller closes them */
    int output;
    int64_t memory_kills; /* how many processes the kernel had killed for memory when it started */
} Process;

typedef struct {
    char **arguments;   /* the program's path, and then its argv */
    char **environment; /* this and the next may be NULL for the daemon's */
    const char *folder;
    int errors;       /* the descriptor for its standard error, or -1 */
    int death_signal; /* what it gets when the daemon dies */
    bool is_background;
} Launch;

bool process_launch(Process *process, const Launch *launch, GError **error);

void process_kill(const Process *process);
/* Blocks until it has ended or the time is up. */
void process_await(const Process *process, int limit_ms);
/* Whether it has ended, or never began. If it has just ended, sets `status`, which may be NULL. */
bool process_reap(Process *process, int *status);

/* Its resident memory that no file backs; 0 if it has ended. */
int64_t process_memory_bytes(const Process *process);

/* Whether the kernel seems to have killed it for lack of memory. */
bool process_died_for_memory(const Process *process, int status);
/* What a status from waitpid means, to follow "the worker". For g_free. */
char *process_describe_end(int status);
