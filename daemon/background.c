#include "daemon/background.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct Background {
    GThreadPool *threads;
    GAsyncQueue *worked; /* Task */
    int bell;
    struct event *ringing;
    int unfinished;
};

typedef struct {
    void (*work)(void *task);
    void (*done)(void *task);
    void *data;
} Task;

static void work_on(void *data, void *context)
{
    Background *background = context;
    const Task *task = data;
    task->work(task->data);
    g_async_queue_push(background->worked, data);
    (void)eventfd_write(background->bell, 1);
}

static void finish(Background *background, Task *task)
{
    background->unfinished--;
    task->done(task->data);
    g_free(task);
}

static void on_bell(int bell, G_GNUC_UNUSED short what, void *context)
{
    Background *background = context;
    eventfd_t rings;
    (void)eventfd_read(bell, &rings);
    for (Task *task; (task = g_async_queue_try_pop(background->worked));)
        finish(background, task);
}

Background *background_new(struct event_base *loop)
{
    Background *background = g_new(Background, 1);
    /* No limit: a task that hangs on one file system must not hold up the others. */
    *background = (Background){.threads = g_thread_pool_new(work_on, background, -1, false, NULL),
                               .worked = g_async_queue_new(),
                               .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    background->ringing = event_new(loop, background->bell, EV_READ | EV_PERSIST, on_bell, background);
    (void)event_add(background->ringing, NULL);
    return background;
}

void background_run(Background *background, void (*work)(void *task), void (*done)(void *task), void *task)
{
    background->unfinished++;
    (void)g_thread_pool_push(background->threads, g_memdup2(&(Task){work, done, task}, sizeof(Task)), NULL);
}

void background_finish(Background *background)
{
    while (background->unfinished > 0)
        finish(background, g_async_queue_pop(background->worked));
}

void background_free(Background *background)
{
    background_finish(background);
    g_thread_pool_free(background->threads, false, true);
    g_async_queue_unref(background->worked);
    event_free(background->ringing);
    (void)close(background->bell);
    g_free(background);
}
