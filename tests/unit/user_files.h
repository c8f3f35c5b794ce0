#pragma once
#include <check.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/fs.h"
#include "pipeline/access.h"

/* A temporary folder for each test, with Weir's data in data/ and users' files allowed in data/files/. */
typedef struct {
    Arena *arena;
    const char *root;
    Access *access;
} Scratch;

static Scratch scratch;

/* `name` starts from data/files. */
static inline const char *scratch_path(const char *name)
{
    g_autofree char *files = g_build_filename(scratch.root, "data", "files", NULL);
    return arena_own(scratch.arena, g_canonicalize_filename(name, files), g_free);
}

/* Makes the folders that `name` is to lie in. */
static inline const char *scratch_place(const char *name)
{
    const char *path = scratch_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    ck_assert(fs_make_folder(folder, NULL));
    return path;
}

static inline void scratch_write_bytes(const char *name, const char *bytes, size_t length)
{
    ck_assert(unlink(scratch_path(name)) == 0 || errno == ENOENT);
    ck_assert(g_file_set_contents_full(scratch_place(name), bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE,
                                       0600, NULL));
}

static inline void scratch_write(const char *name, const char *text)
{
    scratch_write_bytes(name, text, strlen(text));
}

static inline void scratch_set_up(void)
{
    g_autofree char *root = g_dir_make_tmp("weir-test-XXXXXX", NULL);
    scratch.arena = arena_new();
    scratch.root = arena_own(scratch.arena, realpath(root, NULL), free);
    scratch.access = access_new(scratch_path(".."), NULL);
}

static inline void scratch_tear_down(void)
{
    ck_assert(fs_remove_tree(scratch.root, NULL));
    access_free(scratch.access);
    arena_free(scratch.arena);
}
