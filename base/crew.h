#pragma once
#include "base/arena.h"

/* A pool of threads that run numbered tasks. The calling thread is worker 0, so a crew of one starts none.
 * It is built on POSIX threads, because ThreadSanitizer cannot see GLib's locks. */
typedef struct Crew Crew;

/* Has fewer workers than asked for if the system refuses more threads. */
Crew *crew_new(guint workers);
void crew_free(Crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, crew_free)

guint crew_size(const Crew *crew);

/* `arena` is the worker's own, and lives as long as the crew. */
typedef void CrewTask(void *context, guint number, Arena *arena);

/* Runs tasks 0 to `count` - 1, and returns when all have ended. They start in that order. */
void crew_run(Crew *crew, guint count, CrewTask *task, void *context);

/* The same, but a task starts only once it has been released, and those that are released start in that
 * order. All must be released in the end: before this call, or by other tasks. */
void crew_run_released(Crew *crew, guint count, CrewTask *task, void *context);
void crew_release(Crew *crew, guint number);

/* Runs the tasks in turn on the calling thread. */
void crew_run_alone(Crew *crew, guint count, CrewTask *task, void *context);
