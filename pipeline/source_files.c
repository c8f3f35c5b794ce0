#include "pipeline/source_files.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/error.h"
#include "pipeline/glob.h"
#include "pipeline/spec/read.h"
#include "pipeline/walk.h"
#include "sql/source.h"

#define SQL_FILES "*.[sS][qQ][lL]"
#define SPEC_FILES "*.[jJ][sS][oO][nN]", "*.[yY][aA][mM][lL]", "*.[yY][mM][lL]"
#define BROKEN_LINK "it is a link that leads nowhere"
#define PYTHON_FILES "*.py", "*.ipynb"
#define OTHER_CODE_FILES PYTHON_FILES, "*.scala"

/* A line of Python, bare or quoted as in a notebook, that imports dlt or pyspark.pipelines. */
#define PIPELINE_IMPORT                                                                                      \
    "^(\\xEF\\xBB\\xBF)?[ \\t\"]*+("                                                                         \
    "(from +|import +([\\w. ]++, *+){0,20})(dlt|pyspark\\.pipelines)\\b|"                                    \
    "from +pyspark +import *+(\\([^)]{0,999}|[\\w, ]{0,999})\\bpipelines\\b)"

typedef struct {
    Arena *arena;
    const Access *access;
    const char *root;      /* absolute; NULL without a root_path */
    const char *real_root; /* resolved, if it can be */
    GPtrArray *paths;
    cJSON *errors;
    GTree *lost, *ignored; /* what is not read, from path to message: errors, and warnings */
    guint patterns;        /* of all libraries so far */
} Search;

static bool is_hidden(const char *name)
{
    return name[0] == '.';
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void note_unread(const Search *search, const char *path, const char *why, bool is_error)
{
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    g_tree_insert(is_error ? search->lost : search->ignored, (char *)path,
                  arena_printf(search->arena, "%s is not read, as %s", shown, why));
}

/* One walk. */
typedef struct {
    const Search *search;
    bool takes_all; /* it is of a folder that holds nothing but parts of the bundle */
    GPtrArray *paths;
} Finding;

static void add_path(void *context, const char *path, const struct stat *status G_GNUC_UNUSED)
{
    g_ptr_array_add(((Finding *)context)->paths, (char *)path);
}

static bool lies_among_specs(const Search *search, const char *path)
{
    const char *root = search->real_root;
    return strstr(root && g_str_has_prefix(path, root) ? path + strlen(root) : path, "/" BUNDLE_SPECS "/");
}

/* A definition that cannot be read is an error, or its tables would leave the pipeline. Names such as .git
 * and .gitkeep hide no definition, and get no warning. */
static void pass_over(void *context, const char *path, Passed why)
{
    const Finding *finding = context;
    const Search *search = finding->search;
    const char *name = strrchr(path, '/') + 1;
    bool in_parts = finding->takes_all || lies_among_specs(search, path);
    bool is_definition = fnmatch(SQL_FILES, name, 0) == 0 || (in_parts && read_knows(name));
    bool may_be_folder = why == PASSED_BROKEN_LINK && !strchr(name, '.');
    if (why == PASSED_HIDDEN_FILE || why == PASSED_HIDDEN_FOLDER) {
        if (why == PASSED_HIDDEN_FILE ? is_definition : in_parts)
            note_unread(search, path, "its name starts with a dot", false);
    } else if (is_definition || in_parts || may_be_folder) {
        note_unread(search, path, why == PASSED_BROKEN_LINK ? BROKEN_LINK : "it is not a regular file",
                    is_definition || (in_parts && may_be_folder));
    }
}

static GPtrArray *find(const Search *search, const char *path, const GPtrArray *names, GError **error)
{
    Finding finding = {search, !names, arena_list(search->arena)};
    Walk walk = {search->access, is_hidden, names, add_path, &finding, .pass_over = pass_over};
    if (!walk_files(search->arena, path, &walk, error))
        return NULL;
    g_ptr_array_sort(finding.paths, compare_paths);
    return finding.paths;
}

static const char *in_root(const Search *search, const char *part)
{
    return arena_own(search->arena, g_build_filename(search->real_root ?: search->root, part, NULL), g_free);
}

/* The JSON and YAML files in one of the bundle's folders. */
static GPtrArray *find_data(const Search *search, const char *folder, GError **error)
{
    GPtrArray *found = find(search, in_root(search, folder), NULL, error), *data = arena_list(search->arena);
    FOR_EACH (char, path, found)
        if (read_knows(path))
            g_ptr_array_add(data, path);
        else if (fnmatch(SQL_FILES, path, 0) != 0)
            note_unread(search, path, "its name does not end in .json, .yaml, .yml or .sql", false);
    return found ? data : NULL;
}

static bool fail_not_sql(const char *path, GError **error)
{
    return fail(
        error, WEIR_ERROR_INVALID,
        "%s is not a .sql file or a data flow spec: Weir runs pipelines that are written in SQL, JSON "
        "and YAML",
        path);
}

static bool add_found(Search *search, const char *path, GPtrArray *found, GError **error)
{
    g_ptr_array_extend(search->paths, found, NULL, NULL);
    if (found->len)
        return true;
    g_autofree char *absolute = access_absolute(search->access, path);
    if (g_file_test(absolute, G_FILE_TEST_IS_REGULAR))
        return fail_not_sql(absolute, error);
    return fail(error, WEIR_ERROR_INVALID,
                "there is no .sql file at %s, nor a spec in a " BUNDLE_SPECS " folder", absolute);
}

/* Other JSON and YAML may be data or settings, so a spec is named outright or lies where specs do. */
static bool add_specs(const Search *search, const char *pattern, GPtrArray *found, GError **error)
{
    g_autofree char *absolute = access_absolute(search->access, pattern);
    bool is_named = g_file_test(absolute, G_FILE_TEST_IS_REGULAR);
    GPtrArray *specs = find(search, pattern, arena_list_of(search->arena, SPEC_FILES, NULL), error);
    FOR_EACH (char, path, specs)
        if (is_named || lies_among_specs(search, path))
            g_ptr_array_add(found, path);
    return specs != NULL;
}

/* Code in other languages would define datasets too, so passing over it would run half a pipeline. */
static bool add_glob(Search *search, const char *pattern, GError **error)
{
    GPtrArray *others = find(search, pattern, arena_list_of(search->arena, OTHER_CODE_FILES, NULL), error);
    if (!others)
        return false;
    if (others->len)
        return fail_not_sql(others->pdata[0], error);
    GPtrArray *found = find(search, pattern, arena_list_of(search->arena, SQL_FILES, NULL), error);
    return found && add_specs(search, pattern, found, error) && add_found(search, pattern, found, error);
}

/* A notebook's path leaves out the ending that its exported file has. */
static bool add_notebook(Search *search, const char *path, GError **error)
{
    g_autofree char *absolute = access_absolute(search->access, path);
    g_autofree char *exported = g_strconcat(absolute, ".sql", NULL);
    /* The error for a path that is not allowed must not tell what lies there. */
    g_autofree char *allowed = access_resolve(search->access, path, NULL);
    g_autofree char *file = access_resolve(search->access, exported, NULL);
    return add_glob(search, (allowed || file) && g_file_test(exported, G_FILE_TEST_EXISTS) ? exported : path,
                    error);
}

/* Each pattern is a walk of its own. */
static bool count_patterns(Search *search, const char *path, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    search->patterns += list_length(glob_expand(arena, path, NULL)) ?: MAX_EXPANSIONS + 1;
    return search->patterns <= MAX_EXPANSIONS || fail(error, WEIR_ERROR_INVALID,
                                                      "the libraries may make %d paths in all, with their "
                                                      "braces written out, of up to %d bytes each",
                                                      MAX_EXPANSIONS, PATH_MAX - 1);
}

static bool add_library(Search *search, const cJSON *library, GError **error)
{
    static const struct {
        const char *kind, *key;
        bool (*add)(Search *search, const char *path, GError **error);
    } kinds[] = {
        {"file", "path", add_glob}, {"notebook", "path", add_notebook}, {"glob", "include", add_glob}};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *path = json_string(json_get(library, kinds[i].kind), kinds[i].key);
        if (path && *path && cJSON_GetArraySize(library) == 1)
            return count_patterns(search, path, error) && kinds[i].add(search, path, error);
    }
    g_autofree char *text = json_print(library);
    return fail(error, WEIR_ERROR_INVALID,
                "the library %s is not supported: give one of file.path, notebook.path and glob.include",
                text);
}

static bool check_python(const Search *search, const char *path, GError **error)
{
    struct stat status;
    int fd = access_open(search->access, path, &status, error);
    if (fd < 0)
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, error);
    (void)close(fd);
    if (!file)
        return false;
    g_autoptr(GRegex) import = g_regex_new(PIPELINE_IMPORT, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    gssize length = (gssize)g_mapped_file_get_length(file);
    if (!length || !g_regex_match_full(import, g_mapped_file_get_contents(file), length, 0, 0, NULL, NULL))
        return true;
    return fail(
        error, WEIR_ERROR_INVALID,
        "%s is Python pipeline code, which Weir does not run. To run only the SQL, name one .sql file or "
        "a folder without such code, or give the API the library {\"glob\": {\"include\": \"%s/**/*.sql\"}}",
        path, search->root);
}

/* A project's folder may hold scripts and tests, so only Python that defines datasets is refused. */
static bool add_root(Search *search, GError **error)
{
    const char *root = search->root;
    if (!root)
        return fail(error, WEIR_ERROR_INVALID, "the pipeline has no SQL: give it libraries or a root_path");
    GPtrArray *found = find(search, root, arena_list_of(search->arena, SQL_FILES, PYTHON_FILES, NULL), error);
    GPtrArray *definitions = found ? find_data(search, BUNDLE_SPECS, error) : NULL;
    if (!definitions)
        return false;
    FOR_EACH (char, path, found)
        if (!g_str_has_suffix(path, ".py") && !g_str_has_suffix(path, ".ipynb"))
            g_ptr_array_add(definitions, path);
        else if (!check_python(search, path, error))
            return false;
    return add_found(search, root, definitions, error);
}

static void check_folder_links(const Search *search)
{
    static const char *const folders[] = {BUNDLE_SPECS, BUNDLE_MAPPINGS, "src", "src/config", BUNDLE_CONFIG};
    for (size_t i = 0; search->real_root && i < G_N_ELEMENTS(folders); i++) {
        const char *path = in_root(search, folders[i]);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !g_file_test(path, G_FILE_TEST_EXISTS))
            note_unread(search, path, BROKEN_LINK, true);
    }
}

static void note_misplaced_globals(const Search *search)
{
    const char *pattern = in_root(search, "src/{,config/,config/*/}[gG]lobal.{json,yaml,yml,JSON,YAML,YML}");
    GPtrArray *found = find(search, pattern, arena_list_of(search->arena, SPEC_FILES, NULL), NULL);
    FOR_EACH (char, path, found)
        note_unread(search, path, "the global configuration is " BUNDLE_CONFIG "/global.json or global.yaml",
                    false);
}

static bool find_settings(const Search *search, SourceFiles *files, GError **error)
{
    GPtrArray *found = find(search, in_root(search, BUNDLE_CONFIG "/global.{json,yaml,yml}"), NULL, error);
    if (list_length(found) > 1)
        return fail(error, WEIR_ERROR_INVALID, "%s and %s are both the global configuration: keep one",
                    (char *)found->pdata[0], (char *)found->pdata[1]);
    files->global = list_length(found) ? found->pdata[0] : NULL;
    if (found && !files->global)
        note_misplaced_globals(search);
    files->mappings = found ? find_data(search, BUNDLE_MAPPINGS, error) : NULL;
    return files->mappings != NULL;
}

static void report(const Search *search, GError **error)
{
    cJSON_AddItemToArray(search->errors, cJSON_CreateString((*error)->message));
    g_clear_error(error);
}

static void report_unread(const Search *search, cJSON *warnings)
{
    for (GTreeNode *node = g_tree_node_first(search->lost); node; node = g_tree_node_next(node))
        cJSON_AddItemToArray(search->errors, cJSON_CreateString(g_tree_node_value(node)));
    for (GTreeNode *node = g_tree_node_first(search->ignored); node; node = g_tree_node_next(node))
        if (!g_tree_lookup(search->lost, g_tree_node_key(node)))
            cJSON_AddItemToArray(warnings, cJSON_CreateString(g_tree_node_value(node)));
}

SourceFiles source_files_find(Arena *arena, const cJSON *spec, const Access *access, cJSON *errors,
                              cJSON *warnings)
{
    const char *root = json_string(spec, "root_path");
    root = root && *root ? arena_own(arena, access_absolute(access, root), g_free) : NULL;
    g_autofree char *real_root = root ? access_resolve(access, root, NULL) : NULL;
    g_autoptr(GTree) lost = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(GTree) ignored = g_tree_new((GCompareFunc)strcmp);
    Search search = {arena, access, root, real_root, arena_list(arena), errors, lost, ignored};
    check_folder_links(&search);
    SourceFiles files = {arena_list(arena)};
    const cJSON *libraries = json_get(spec, "libraries"), *library = NULL;
    GError *error = NULL;
    cJSON_ArrayForEach (library, libraries)
        if (search.patterns <= MAX_EXPANSIONS && !add_library(&search, library, &error))
            report(&search, &error);
    bool is_readable = cJSON_GetArraySize(libraries) || add_root(&search, &error);
    if (!is_readable || (root && !find_settings(&search, &files, &error)))
        report(&search, &error);
    report_unread(&search, warnings);

    g_ptr_array_sort(search.paths, compare_paths);
    FOR_EACH (char, path, search.paths)
        if (!path_index || !g_str_equal(path, search.paths->pdata[path_index - 1]))
            g_ptr_array_add(files.definitions, path);
    return files;
}

static char *read_text(Arena *arena, int fd, const char *path, size_t bytes, GError **error)
{
    char *text = arena_alloc(arena, bytes + 1);
    size_t length = 0;
    for (ssize_t count; length < bytes && (count = read(fd, text + length, bytes - length)); length += count)
        if (count < 0) {
            fail_errno(error, "cannot read %s", path);
            return NULL;
        }
    if (strlen(text) == length)
        return text;
    fail(error, WEIR_ERROR_INVALID, "%s: the file holds NUL bytes, as UTF-16 does: save it as UTF-8", path);
    return NULL;
}

const char *source_files_read(Arena *arena, const Access *access, const char *path, GError **error)
{
    struct stat status;
    int fd = access_open(access, path, &status, error);
    if (fd < 0)
        return NULL;
    const char *text = NULL;
    if (status.st_size > MAX_SOURCE_BYTES)
        fail(error, WEIR_ERROR_INVALID, "%s: the file is longer than %d bytes", path, MAX_SOURCE_BYTES);
    else
        text = read_text(arena, fd, path, status.st_size, error);
    (void)close(fd);
    return text;
}
