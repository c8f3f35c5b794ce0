#include "daemon/watcher.h"

#include "base/arena.h"

#include <sys/inotify.h>
#include <unistd.h>

#define CHANGES                                                                                              \
    (IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE | IN_DELETE | IN_MOVE_SELF | IN_DELETE_SELF)

struct Watcher {
    Background *background;
    int fd;
    struct event *readable;
    GHashTable *watches_of; /* a watch descriptor to its list of Watch */
};

struct Watch {
    Watcher *watcher;
    void (*on_change)(void *context); /* NULL once it is freed */
    void *context;
    GHashTable *descriptors;
    bool is_adding;
    cJSON *next_folders; /* set while earlier ones were being added */
};

typedef struct {
    Watch *watch;
    int fd;
    cJSON *folders;
    GHashTable *descriptors;
} Addition;

static void tell(const GPtrArray *watches)
{
    FOR_EACH (Watch, watch, watches)
        watch->on_change(watch->context);
}

static void tell_of_overflow(G_GNUC_UNUSED void *descriptor, void *watches, G_GNUC_UNUSED void *unused)
{
    tell(watches);
}

static void on_readable(int fd, G_GNUC_UNUSED short what, void *context)
{
    Watcher *watcher = context;
    _Alignas(struct inotify_event) char buffer[1 << 16];
    ssize_t length = read(fd, buffer, sizeof buffer);
    for (ssize_t offset = 0; offset < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + offset);
        offset += (ssize_t)(sizeof *event + event->len);
        if (event->mask & IN_Q_OVERFLOW)
            g_hash_table_foreach(watcher->watches_of, tell_of_overflow, NULL);
        else
            tell(g_hash_table_lookup(watcher->watches_of, GINT_TO_POINTER(event->wd)));
    }
}

Watcher *watcher_new(struct event_base *loop, Background *background)
{
    Watcher *watcher = g_new(Watcher, 1);
    *watcher = (Watcher){
        .background = background,
        .fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
        .watches_of = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    watcher->readable = event_new(loop, watcher->fd, EV_READ | EV_PERSIST, on_readable, watcher);
    if (watcher->fd >= 0)
        (void)event_add(watcher->readable, NULL);
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    if (!watcher)
        return;
    event_free(watcher->readable);
    if (watcher->fd >= 0)
        (void)close(watcher->fd);
    g_hash_table_unref(watcher->watches_of);
    g_free(watcher);
}

Watch *watch_new(Watcher *watcher, void (*on_change)(void *context), void *context)
{
    return g_memdup2(&(Watch){watcher, on_change, context, g_hash_table_new(NULL, NULL)}, sizeof(Watch));
}

static void subscribe(void *descriptor, G_GNUC_UNUSED void *value, void *context)
{
    Watch *watch = context;
    GHashTable *watches_of = watch->watcher->watches_of;
    if (!g_hash_table_contains(watches_of, descriptor))
        g_hash_table_insert(watches_of, descriptor, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(watches_of, descriptor), watch);
}

static void unsubscribe(void *descriptor, G_GNUC_UNUSED void *value, void *context)
{
    Watch *watch = context;
    GPtrArray *watches = g_hash_table_lookup(watch->watcher->watches_of, descriptor);
    g_ptr_array_remove(watches, watch);
    if (watches->len > 0)
        return;
    g_hash_table_remove(watch->watcher->watches_of, descriptor);
    (void)inotify_rm_watch(watch->watcher->fd, GPOINTER_TO_INT(descriptor));
}

void watch_free(Watch *watch)
{
    watch->on_change = NULL;
    g_hash_table_foreach(watch->descriptors, unsubscribe, watch);
    g_hash_table_remove_all(watch->descriptors);
    g_clear_pointer(&watch->next_folders, cJSON_Delete);
    if (watch->is_adding)
        return;
    g_hash_table_unref(watch->descriptors);
    g_free(watch);
}

/* The kernel looks each path up, which takes as long as its file system likes. */
static void add_folders(void *task)
{
    Addition *addition = task;
    const cJSON *folder;
    cJSON_ArrayForEach (folder, addition->folders) {
        int descriptor = inotify_add_watch(addition->fd, folder->valuestring, CHANGES | IN_ONLYDIR);
        if (descriptor >= 0)
            g_hash_table_add(addition->descriptors, GINT_TO_POINTER(descriptor));
    }
}

static gboolean is_missing_from(void *descriptor, G_GNUC_UNUSED void *value, void *descriptors)
{
    return !g_hash_table_contains(descriptors, descriptor);
}

static void take_descriptors(void *task)
{
    g_autofree Addition *addition = task;
    Watch *watch = addition->watch;
    cJSON_Delete(addition->folders);
    g_autoptr(GHashTable) old = watch->descriptors;
    watch->descriptors = addition->descriptors;
    watch->is_adding = false;
    g_hash_table_foreach(watch->descriptors, subscribe, watch);
    g_hash_table_foreach(old, unsubscribe, watch);
    if (!watch->on_change) {
        watch_free(watch);
        return;
    }
    if (g_hash_table_find(watch->descriptors, is_missing_from, old))
        watch->on_change(watch->context);
    g_autoptr(cJSON) next = g_steal_pointer(&watch->next_folders);
    if (next)
        watch_set_folders(watch, next);
}

void watch_set_folders(Watch *watch, const cJSON *folders)
{
    cJSON *copy = cJSON_Duplicate(folders, true);
    if (watch->is_adding) {
        cJSON_Delete(watch->next_folders);
        watch->next_folders = copy;
        return;
    }
    watch->is_adding = true;
    const Addition addition = {watch, watch->watcher->fd, copy, g_hash_table_new(NULL, NULL)};
    background_run(watch->watcher->background, add_folders, take_descriptors,
                   g_memdup2(&addition, sizeof addition));
}
