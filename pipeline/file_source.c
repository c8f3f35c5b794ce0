#include "pipeline/file_source.h"

#include "base/error.h"
#include "pipeline/file_options.h"
#include "pipeline/glob.h"

static bool set_path(Arena *arena, const Argument *argument, const Access *access, FileSource *source,
                     GError **error)
{
    const char *written = file_options_text(argument, error);
    if (!written)
        return false;
    if (g_str_equal(written, PUSHED_PATH)) {
        source->path = PUSHED_PATH;
        return true;
    }
    const char *scheme = g_uri_peek_scheme(written);
    if (!*written || (scheme && written[strlen(scheme) + 1] == '/'))
        return fail_at(error, argument->position, "read_files needs a path on this machine, not '%s'",
                       written);

    g_autofree char *folder = g_path_get_dirname(position_path(argument->position));
    source->path = arena_own(arena, g_canonicalize_filename(written, folder), g_free);
    const char *pattern = NULL;
    g_autoptr(GError) cause = NULL;
    g_autofree char *resolved = access_resolve(access, glob_split(arena, source->path, &pattern), &cause);
    if (resolved && glob_expand(arena, pattern, &cause))
        return true;
    return fail_at(error, argument->position, "%s", cause->message);
}

static bool has_column(const Type *schema, const char *name)
{
    FOR_EACH (Field, field, schema->fields)
        if (name_equal(field->name, name))
            return true;
    return false;
}

static const Type *with_string_column(Arena *arena, const Type *schema, const char *name)
{
    GPtrArray *added = arena_list_of(arena, field_new(arena, name, type_simple(TYPE_STRING)), NULL);
    return type_struct(arena, arena_concat(arena, schema ? schema->fields : NULL, added));
}

/* A given schema may list the rescued column, which no record fills. */
static bool take_out_rescued(Arena *arena, const Rel *call, FileSource *source, GError **error)
{
    GPtrArray *others = arena_list(arena);
    FOR_EACH (Field, field, source->schema->fields) {
        if (!name_equal(field->name, source->rescued_column))
            g_ptr_array_add(others, field);
        else if (field->type->kind != TYPE_STRING || source->schema->fields->len == 1)
            return fail_at(error, call->position,
                           "`%s` is a column of the schema: give rescuedDataColumn another name",
                           field->name);
    }
    source->schema = type_struct(arena, others);
    return true;
}

static bool settle_columns(Arena *arena, const Rel *call, FileSource *source, GError **error)
{
    if (source->format == FORMAT_TEXT && !source->schema)
        source->schema = with_string_column(arena, NULL, "value");
    source->is_inferred = !source->schema;
    if (!file_options_has(call, "schemaEvolutionMode"))
        source->evolution = source->is_inferred ? EVOLUTION_ADD_AND_WIDEN : EVOLUTION_NONE;
    bool rescues =
        source->evolution == EVOLUTION_RESCUE || (source->is_inferred && source->evolution != EVOLUTION_NONE);
    if (rescues && !source->rescued_column)
        source->rescued_column = "_rescued_data";
    if (source->is_inferred)
        return true;
    if (source->format == FORMAT_TEXT &&
        ((Field *)source->schema->fields->pdata[0])->type->kind != TYPE_STRING)
        return fail_at(error, call->position, "the first column of text files must be a STRING");
    FOR_EACH (char, name, source->partition_columns)
        if (!has_column(source->schema, name))
            source->schema = with_string_column(arena, source->schema, name);
    return !source->rescued_column || take_out_rescued(arena, call, source, error);
}

FileSource *file_source_new(Tree *tree, const Rel *call, const Access *access, GError **error)
{
    FileSource *source = ARENA_NEW(tree->arena, FileSource);
    *source = (FileSource){
        .infer_column_types = !call->name || !name_equal(call->name->pdata[0], "cloud_files"),
        .include_existing_files = true,
        .has_modified_after = file_options_has(call, "modifiedAfter"),
        .has_modified_before = file_options_has(call, "modifiedBefore"),
        .time_zone = tree->time_zone,
        .csv = {.null_value = "",
                .quote = '"',
                .escape = '\\',
                .is_escape_stated = file_options_has(call, "escape")},
        .json = {.allow_single_quotes = true},
    };
    const Argument *path = list_length(call->arguments) ? call->arguments->pdata[0] : NULL;
    if (!path || (path->name && !name_equal(path->name, "path"))) {
        fail_at(error, call->position, "read_files needs a path as its first argument");
        return NULL;
    }
    if (!set_path(tree->arena, path, access, source, error) ||
        !file_options_apply(tree, call, source, error) || !settle_columns(tree->arena, call, source, error))
        return NULL;
    if (source->csv.quote && source->csv.separator && strchr(source->csv.separator, source->csv.quote)) {
        fail_at(error, call->position, "the separator must not hold the quote character");
        return NULL;
    }
    return source;
}

bool file_source_has_metadata(const FileSource *source)
{
    return !has_column(source->schema, "_metadata");
}

static const Type *metadata_type(Arena *arena)
{
    const Type *text = type_simple(TYPE_STRING), *number = type_simple(TYPE_BIGINT);
    return type_struct(
        arena,
        arena_list_of(arena, field_new(arena, "file_path", text), field_new(arena, "file_name", text),
                      field_new(arena, "file_size", number), field_new(arena, "file_block_start", number),
                      field_new(arena, "file_block_length", number),
                      field_new(arena, "file_modification_time", type_simple(TYPE_TIMESTAMP)), NULL));
}

const Type *file_source_columns(Arena *arena, const FileSource *source)
{
    const Type *visible = source->rescued_column
                              ? with_string_column(arena, source->schema, source->rescued_column)
                              : source->schema;
    GPtrArray *fields = arena_concat(arena, visible->fields, NULL);
    if (file_source_has_metadata(source))
        g_ptr_array_add(fields, field_new(arena, "_metadata", metadata_type(arena)));
    return type_struct(arena, fields);
}
