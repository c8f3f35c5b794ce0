#include <fcntl.h>

#include "base/error.h"
#include "engine/files/bytes.h"
#include "pipeline/glob.h"
#include "pipeline/source_files.h"
#include "tests/unit/runner.h"
#include "tests/unit/user_files.h"

static void write_files(const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++) {
        scratch_write(*name, "x");
        ck_assert_int_eq(utimensat(AT_FDCWD, scratch_path(*name), (struct timespec[]){{100}, {100}}, 0), 0);
    }
}

static void link_to(const char *target, const char *name)
{
    ck_assert_int_eq(symlink(target, scratch_place(name)), 0);
}

static void allow(const char *name)
{
    access_free(scratch.access);
    scratch.access = access_new(scratch_path(".."), (char *[]){(char *)scratch_path(name), NULL});
}

/* The files' names from data/files, or the error's code and message. */
static const char *list_matching(const char *path, const char *filter)
{
    g_autoptr(GError) error = NULL;
    FileSource source = {scratch_path(path),
                         .name_patterns = filter ? glob_expand(scratch.arena, filter, NULL) : NULL};
    GPtrArray *files = listing_read(scratch.arena, &source, scratch.access, &error);
    if (!files)
        return arena_printf(scratch.arena, "%s %s", error_code_name(error_code(error)), error->message);
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH (SourceFile, file, files)
        g_string_append_printf(names, "%s%s", file_index ? " " : "", file->path);
    g_string_replace(names, arena_printf(scratch.arena, "%s/", scratch_path(".")), "", 0);
    g_string_replace(names, scratch.root, "", 0);
    return arena_strdup(scratch.arena, names->str);
}

static const char *list(const char *path)
{
    return list_matching(path, NULL);
}

START_TEST(folders_are_read_deeply_without_hidden_names)
{
    write_files(
        "in/b in/a in/deep/er/c in/_SUCCESS in/.a.crc in/_tmp/d in/.git/e in/_day=1/f in/g._COPYING_");
    ck_assert_str_eq(list("in"), "in/_day=1/f in/a in/b in/deep/er/c");
    ck_assert_str_eq(list("in/_tmp"), "in/_tmp/d");
    ck_assert_str_eq(list("in/a"), "in/a");
    ck_assert_str_eq(list("not/yet"), "");
    ck_assert_str_eq(list("in/a/b"), "");
}
END_TEST

START_TEST(older_files_come_first)
{
    write_files("in/a in/b");
    ck_assert_int_eq(utimensat(AT_FDCWD, scratch_path("in/b"), (struct timespec[]){{99, 5}, {99, 5}}, 0), 0);
    GPtrArray *files = listing_read(scratch.arena, &(FileSource){scratch_path("in")}, scratch.access, NULL);
    const SourceFile *first = files->pdata[0];
    ck_assert_str_eq(first->path, scratch_path("in/b"));
    ck_assert_int_eq(first->bytes, 1);
    ck_assert_int_eq(first->modified_ns, 99000000005);
    ck_assert_int_gt(first->arrived_ns, first->modified_ns);
}
END_TEST

START_TEST(patterns_select_files_and_folders)
{
    write_files("in/a1.json in/a2.json in/b.csv in/_x.json in/2025/c.json in/2026/d.json in/2026/q/e.json");
    const char *cases[][2] = {
        {"in/*.json", "in/a1.json in/a2.json"},
        {"in/a[^1].json", "in/a2.json"},
        {"in/?.csv", "in/b.csv"},
        {"in/202[6-9]", "in/2026/d.json in/2026/q/e.json"},
        {"in/*/*.json", "in/2025/c.json in/2026/d.json"},
        {"in/{2025/c,a{1,3}}.json", "in/2025/c.json in/a1.json"},
        {"in/{a1,a*}.json", "in/a1.json in/a2.json"},
        {"in/**/[ae]*.json", "in/2026/q/e.json in/a1.json in/a2.json"},
        {"in/2026/**", "in/2026/d.json in/2026/q/e.json"},
        {"in/{..,x}/in/b.csv", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(list(cases[i][0]), cases[i][1]);
    ck_assert_str_eq(list_matching("in", "{b,e}.*"), "in/2026/q/e.json in/b.csv");
    assert_contains(list("in/{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}"), "more than");
}
END_TEST

START_TEST(a_name_that_exists_is_no_pattern)
{
    write_files("in[1]/a[1].json in[1]/a1.json in1/b.json");
    ck_assert_str_eq(list("in[1]/a[1].json"), "in[1]/a[1].json");
    ck_assert_str_eq(list("in[1]/*"), "in[1]/a1.json in[1]/a[1].json");
}
END_TEST

START_TEST(links_give_each_file_once)
{
    write_files("in/a other/b");
    link_to("a", "in/latest");
    link_to("../other", "in/more");
    link_to("../in", "other/back");
    link_to("gone", "in/dangling");
    link_to("self", "in/self");
    ck_assert_str_eq(list("in"), "in/a other/b");
}
END_TEST

START_TEST(only_regular_files_count)
{
    write_files("in/a");
    ck_assert_int_eq(mkfifo(scratch_path("in/pipe"), 0600), 0);
    ck_assert_str_eq(list("in"), "in/a");
    assert_contains(list("in/pipe"), "neither a regular file nor a folder");
    write_files("latin/caf\xE9");
    assert_contains(list("latin"), "not valid UTF-8");
}
END_TEST

START_TEST(nothing_outside_the_roots_is_listed)
{
    write_files("../../outside/a ../../outside2/b in/c");
    assert_contains(list("../../outside"), "DENIED");
    assert_contains(list("../../out*"), "DENIED");
    link_to("../../../outside", "in/escape");
    assert_contains(list("in"), "DENIED");
    ck_assert_ptr_null(access_resolve(scratch.access, "missing/../in/escape/new", NULL));
    allow("../../outside");
    ck_assert_str_eq(list("in"), "in/c /outside/a");
    assert_contains(list("../../outside2"), "DENIED");
}
END_TEST

START_TEST(the_data_folder_stays_private_wherever_it_lies)
{
    write_files("../state.db ../spill/x ../../disk/t/part ../../keys/token ../../open in/a");
    link_to("../disk", "../tables");
    link_to("../keys/token", "../token");
    allow("../..");
    ck_assert_str_eq(list("../.."), "/open");
    const char *private[] = {"..",        "../state.db",  "../token",
                             "../tables", "../../disk/t", "../../keys/token"};
    for (size_t i = 0; i < G_N_ELEMENTS(private); i++)
        assert_contains(list(private[i]), "Weir's data folder");
    ck_assert_str_eq(list("in"), "in/a");
}
END_TEST

static bool can_be_read(const SourceFile *file)
{
    g_autoptr(Bytes) bytes = bytes_open(file, NULL);
    struct stat status;
    bool is_read = source_files_read(scratch.arena, scratch.access, file->path, NULL) != NULL;
    ck_assert_int_eq(bytes != NULL, is_read);
    ck_assert_int_eq(access_find_again(scratch.access, file->path, &status), is_read);
    return is_read;
}

/* Every file has the same size and time, so only the check of the path can tell them apart. */
START_TEST(what_is_swapped_in_after_the_listing_is_not_read)
{
    write_files("in/day/a ../../outside/day/a ../token");
    access_hide(scratch.access, NULL);
    const FileSource source = {scratch_path("in")};
    const SourceFile *file = listing_read(scratch.arena, &source, scratch.access, NULL)->pdata[0];
    ck_assert(can_be_read(file));

    ck_assert(fs_remove_tree(file->path, NULL));
    link_to(scratch_path("../../outside/day/a"), "in/day/a");
    ck_assert(!can_be_read(file));

    ck_assert(fs_remove_tree(file->path, NULL));
    ck_assert_int_eq(link(scratch_path("../token"), file->path), 0);
    ck_assert(!can_be_read(file));

    ck_assert(fs_remove_tree(scratch_path("in"), NULL));
    link_to("../../outside", "in");
    ck_assert(!can_be_read(file));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("listing", &tests);
    tcase_add_checked_fixture(tests, scratch_set_up, scratch_tear_down);
    tcase_add_test(tests, folders_are_read_deeply_without_hidden_names);
    tcase_add_test(tests, older_files_come_first);
    tcase_add_test(tests, patterns_select_files_and_folders);
    tcase_add_test(tests, a_name_that_exists_is_no_pattern);
    tcase_add_test(tests, links_give_each_file_once);
    tcase_add_test(tests, only_regular_files_count);
    tcase_add_test(tests, nothing_outside_the_roots_is_listed);
    tcase_add_test(tests, the_data_folder_stays_private_wherever_it_lies);
    tcase_add_test(tests, what_is_swapped_in_after_the_listing_is_not_read);
    return suite;
}
