#include "base/crew.h"

#include <pthread.h>

#include "base/error.h"

/* As much as a main thread has, which the limits on nesting are made for. */
enum { STACK_BYTES = 8 * 1024 * 1024 };

typedef struct {
    Crew *crew;
    pthread_t thread;
    Arena *arena;
} Member;

struct Crew {
    Member *members;
    guint size;
    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t changed;
    CrewTask *task;
    void *context;
    GArray *released; /* guint; those from `next` on have yet to start */
    guint next, unfinished;
    bool is_leaving;
};

/* With the lock held. Runs one task, or else waits for news. */
static void take_turn(Member *member)
{
    Crew *crew = member->crew;
    if (!crew->unfinished || crew->next == crew->released->len) {
        pthread_cond_wait(&crew->changed, &crew->lock);
        return;
    }
    guint number = g_array_index(crew->released, guint, crew->next++);
    pthread_mutex_unlock(&crew->lock);
    crew->task(crew->context, number, member->arena);
    pthread_mutex_lock(&crew->lock);
    if (--crew->unfinished == 0)
        pthread_cond_broadcast(&crew->changed);
}

static void *work(void *data)
{
    Member *member = data;
    pthread_mutex_lock(&member->crew->lock);
    while (!member->crew->is_leaving)
        take_turn(member);
    pthread_mutex_unlock(&member->crew->lock);
    arena_free(member->arena);
    return NULL;
}

Crew *crew_new(guint workers)
{
    /* GLib sets up a lock on its first error, by atomics that ThreadSanitizer cannot see. */
    g_error_free(g_error_new_literal(WEIR_ERROR, WEIR_ERROR_INTERNAL, ""));
    Crew *crew = g_new(Crew, 1);
    *crew = (Crew){g_new0(Member, workers), 1, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   .released = g_array_new(false, false, sizeof(guint))};
    crew->members[0] = (Member){crew, .arena = arena_new()};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (; crew->size < workers; crew->size++) {
        Member *member = &crew->members[crew->size];
        *member = (Member){crew, .arena = arena_new()};
        if (pthread_create(&member->thread, &attributes, work, member) != 0) {
            arena_free(member->arena);
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    return crew;
}

void crew_free(Crew *crew)
{
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->is_leaving = true;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    arena_free(crew->members[0].arena);
    for (guint i = 1; i < crew->size; i++)
        pthread_join(crew->members[i].thread, NULL);
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
    g_array_unref(crew->released);
    g_free(crew->members);
    g_free(crew);
}

guint crew_size(const Crew *crew)
{
    return crew->size;
}

void crew_release(Crew *crew, guint number)
{
    pthread_mutex_lock(&crew->lock);
    g_array_append_val(crew->released, number);
    if (crew->unfinished)
        pthread_cond_signal(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

void crew_run_released(Crew *crew, guint count, CrewTask *task, void *context)
{
    pthread_mutex_lock(&crew->lock);
    crew->task = task;
    crew->context = context;
    crew->unfinished = count;
    pthread_cond_broadcast(&crew->changed);
    while (crew->unfinished)
        take_turn(&crew->members[0]);
    g_array_set_size(crew->released, 0);
    crew->next = 0;
    pthread_mutex_unlock(&crew->lock);
}

void crew_run(Crew *crew, guint count, CrewTask *task, void *context)
{
    for (guint number = 0; number < count; number++)
        crew_release(crew, number);
    crew_run_released(crew, count, task, context);
}

void crew_run_alone(Crew *crew, guint count, CrewTask *task, void *context)
{
    for (guint number = 0; number < count; number++)
        task(context, number, crew->members[0].arena);
}
