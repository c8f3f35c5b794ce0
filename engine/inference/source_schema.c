#include "engine/inference/source_schema.h"

#include "base/error.h"
#include "engine/files/slot.h"
#include "engine/inference/hints.h"
#include "engine/inference/shape_type.h"
#include "pipeline/waiting.h"
#include "sql/widen.h"

/* A sample only has to get a query analysed: every file is looked through before it is read. */
enum {
    SAMPLE_FILES = 100,
    SAMPLE_BYTES = 4 << 20,
    THOROUGH_FILES = 10000,
    THOROUGH_BYTES = 256 << 20,
};

struct SourceSchema {
    Arena *arena;
    const Session *session;
    bool streams, has_seen_files;
    Survey survey;
    const Type *columns; /* as they were last applied, before hints */
    GPtrArray *sample;   /* SourceFile: all that `survey` knows, until the first study; otherwise NULL */
    int64_t sample_bytes;
    GHashTable *studied; /* a stream's: the names of stretches of files */
    const char *listing; /* another source's: a digest of the files that `survey` is of */
};

static void add_names(GString *text, const GPtrArray *names)
{
    g_string_append(text, names ? "\n+" : "\n-");
    FOR_EACH (char, name, names)
        g_string_append_printf(text, "%s/", name);
}

const char *source_schema_key(Arena *arena, const FileSource *source, bool streams)
{
    const CsvOptions *csv = &source->csv;
    g_autoptr(GString) text = g_string_new(source->path);
    g_string_append_printf(text, "\n%d %d %d %d %d %d %d %d %d %s\n%s\n%s\n%s", streams, source->is_inferred,
                           source->format, source->infer_column_types, source->json.infer_timestamps,
                           source->json.primitives_as_strings, csv->header, csv->decimal_mark,
                           csv->keep_summary_rows, csv->separator ?: "", csv->null_value,
                           source->date_format ?: "", source->timestamp_format ?: "");
    add_names(text, source->name_patterns);
    add_names(text, source->partition_columns);
    return arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1), g_free);
}

static bool survey(SourceSchema *schema, const FileSource *source, const GPtrArray *files, int64_t file_bytes,
                   GError **error)
{
    SurveyOrder order = {source, source->is_inferred, file_bytes, schema->session->options->threads};
    schema->has_seen_files |= files->len > 0;
    return survey_files(schema->arena, &schema->survey, &order, files, error);
}

/* The oldest files and the newest. */
static bool choose_sample(SourceSchema *schema, const FileSource *source, bool thorough, GError **error)
{
    GPtrArray *files = listing_read(schema->arena, source, schema->session->access, error);
    if (!files)
        return false;
    guint most = thorough ? THOROUGH_FILES : SAMPLE_FILES;
    if (files->len > most)
        g_ptr_array_remove_range(files, most / 2, files->len - most);
    schema->sample = files;
    schema->sample_bytes = (thorough ? THOROUGH_BYTES : SAMPLE_BYTES) / MAX(files->len, 1);
    return true;
}

static void load(SourceSchema *schema, const cJSON *stored)
{
    schema->survey = (Survey){shape_from_json(schema->arena, json_get(stored, "record"))};
    schema->listing = json_string(stored, "listing");
    schema->sample = NULL;
    schema->has_seen_files = true;
}

/* What is stored serves even a fresh start if the files are gone. */
static bool begin(SourceSchema *schema, const FileSource *source, SchemaStart start, GError **error)
{
    bool evolves = start.streams && source->evolution <= EVOLUTION_ADD_AND_WIDEN;
    bool starts_over = !start.stored || start.afresh || (start.thorough && !start.streams);
    if (!starts_over)
        load(schema, start.stored);
    if (!starts_over && !(start.thorough && evolves))
        return true;
    if (!choose_sample(schema, source, start.thorough, error) ||
        !survey(schema, source, schema->sample, schema->sample_bytes, error))
        return false;
    if (!starts_over)
        schema->sample = NULL;
    else if (start.stored && (source->is_inferred ? !schema->survey.record->fields : !schema->has_seen_files))
        load(schema, start.stored);
    return true;
}

SourceSchema *source_schema_new(Arena *arena, const Session *session, const FileSource *source,
                                SchemaStart start, GError **error)
{
    SourceSchema *schema = ARENA_NEW(arena, SourceSchema);
    *schema = (SourceSchema){arena, session, start.streams, .survey = {shape_new(arena)}};
    schema->studied = arena_own(arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                                (GDestroyNotify)g_hash_table_unref);
    /* With a given schema, files that cannot be listed are no reason to refuse the definition. */
    return begin(schema, source, start, source->is_inferred ? error : NULL) || !source->is_inferred ? schema
                                                                                                    : NULL;
}

static const Type *decide_columns(const SourceSchema *schema, const FileSource *source)
{
    return shape_columns(schema->arena, schema->survey.record, source);
}

bool source_schema_apply(SourceSchema *schema, Tree *tree, FileSource *source, GError **error)
{
    schema->columns = decide_columns(schema, source);
    GPtrArray *fields = arena_concat(tree->arena, source->schema ? source->schema->fields : NULL, NULL);
    FOR_EACH (Field, field, schema->columns->fields)
        if (!(source->schema && type_field(source->schema, field->name)) &&
            !(source->rescued_column && name_equal(field->name, source->rescued_column)))
            g_ptr_array_add(fields, field);
    const Type *columns = hints_apply(tree, source, type_struct(tree->arena, fields), error);
    if (columns && fields->len == 0) {
        const char *flaw = schema->survey.flaw;
        g_set_error(error, WAITING_ERROR, 0, "the first record in %s, to learn its columns%s%s", source->path,
                    flaw ? ". So far it has only what cannot be read: " : "", flaw ?: "");
        return false;
    }
    source->schema = columns;
    return columns != NULL;
}

static char *stretch_name(const SourceFile *file)
{
    return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                           listing_stamp(file), file->start, file->end, file->path);
}

static const char *digest_listing(Arena *arena, const GPtrArray *files)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    FOR_EACH (SourceFile, file, files) {
        g_autofree char *name = stretch_name(file);
        g_checksum_update(digest, (const guchar *)name, (gssize)strlen(name) + 1);
    }
    return arena_strdup(arena, g_checksum_get_string(digest));
}

bool source_schema_has_work(const SourceSchema *schema, const FileSource *source, const GPtrArray *files)
{
    if (!schema->streams)
        return files->len && g_strcmp0(digest_listing(schema->arena, files), schema->listing) != 0;
    bool is_fixed = source->evolution == EVOLUTION_RESCUE || source->evolution == EVOLUTION_NONE;
    return files->len && (schema->sample || !is_fixed);
}

static GPtrArray *take_unstudied(SourceSchema *schema, const GPtrArray *files)
{
    GPtrArray *unstudied = arena_list(schema->arena);
    FOR_EACH (SourceFile, file, files)
        if (g_hash_table_add(schema->studied, stretch_name(file)))
            g_ptr_array_add(unstudied, file);
    return unstudied;
}

static GPtrArray *files_apart_from(Arena *arena, const GPtrArray *files, const GPtrArray *others)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (SourceFile, file, others)
        g_hash_table_add(paths, (char *)file->path);
    GPtrArray *apart = arena_list(arena);
    FOR_EACH (SourceFile, file, files)
        if (!g_hash_table_contains(paths, file->path))
            g_ptr_array_add(apart, file);
    return apart;
}

/* The sample may have caught half a line, so it counts only for files that are not read whole now. */
static bool study_from_nothing(SourceSchema *schema, const FileSource *source, const GPtrArray *files,
                               GError **error)
{
    Survey before = schema->survey;
    const GPtrArray *rest = files_apart_from(schema->arena, schema->sample, files);
    schema->survey = (Survey){shape_new(schema->arena)};
    schema->sample = NULL;
    if (!survey(schema, source, files, INT64_MAX, error) ||
        !survey(schema, source, rest, schema->sample_bytes, error))
        return false;
    if (source->is_inferred && !schema->survey.record->fields)
        schema->survey = before;
    return true;
}

static const Field *column_for(const Type *type, const char *name)
{
    const Field *found = type_field(type, name);
    g_autofree char *folded = found ? NULL : slot_fold_name(text_of(name));
    for (guint i = 0; !found && i < type->fields->len; i++) {
        const Field *field = type->fields->pdata[i];
        g_autofree char *other = slot_fold_name(text_of(field->name));
        found = g_str_equal(folded, other) ? field : NULL;
    }
    return found;
}

static bool refuse_new_fields(const FileSource *source, const Shape *shape, const Type *type,
                              const char *prefix, GError **error)
{
    if (type->kind == TYPE_ARRAY)
        return !shape->element || refuse_new_fields(source, shape->element, type->element, prefix, error);
    const GPtrArray *fields = type->kind == TYPE_STRUCT ? shape->fields : NULL;
    FOR_EACH (Shape, field, fields) {
        const Field *column = column_for(type, field->name);
        if (!column && !field->is_folder)
            return fail(error, WEIR_ERROR_DATA,
                        "%s has the new column `%s%s`, and schemaEvolutionMode is failOnNewColumns: add the "
                        "column to "
                        "%s, or take the file away",
                        field->first_file, prefix, field->name,
                        source->is_inferred ? "schemaHints" : "the schema");
        g_autofree char *path = g_strconcat(prefix, field->name, ".", NULL);
        if (column && !refuse_new_fields(source, field, column->type, path, error))
            return false;
    }
    return true;
}

static bool check_no_new_columns(const SourceSchema *schema, const FileSource *source, const GPtrArray *files,
                                 GError **error)
{
    Survey found = {shape_new(schema->arena)};
    SurveyOrder order = {source, true, INT64_MAX, schema->session->options->threads};
    return survey_files(schema->arena, &found, &order, files, error) &&
           refuse_new_fields(source, found.record, source->schema, "", error);
}

static bool take_in(SourceSchema *schema, const FileSource *source, const GPtrArray *files, GError **error)
{
    bool is_first = schema->sample || !schema->streams;
    if (schema->streams)
        files = take_unstudied(schema, files);
    else
        schema->listing = digest_listing(schema->arena, files);
    if (source->evolution == EVOLUTION_FAIL && !(is_first && source->is_inferred) &&
        !check_no_new_columns(schema, source, files, error))
        return false;
    if (is_first)
        return study_from_nothing(schema, source, files, error);
    return source->evolution > EVOLUTION_ADD_AND_WIDEN || survey(schema, source, files, INT64_MAX, error);
}

bool source_schema_study(SourceSchema *schema, const FileSource *source, const GPtrArray *files,
                         bool *is_outdated, GError **error)
{
    if (source_schema_has_work(schema, source, files) && !take_in(schema, source, files, error))
        return false;
    Arena *arena = schema->arena;
    *is_outdated =
        !g_str_equal(type_name(arena, schema->columns), type_name(arena, decide_columns(schema, source)));
    return true;
}

const char *source_schema_refusal(const SourceSchema *schema)
{
    return schema->survey.refusal;
}

const char *source_schema_doubt(const SourceSchema *schema)
{
    FOR_EACH (Shape, field, schema->survey.record->fields) {
        const Field *column =
            field->doubt && !field->settled ? type_field(schema->columns, field->name) : NULL;
        if (column && column->type->kind == TYPE_STRING)
            return arena_printf(
                schema->arena,
                "The column `%s` of %s is a STRING, since its values can be read in two ways: %s",
                field->name, field->first_file, field->doubt);
    }
    return NULL;
}

cJSON *source_schema_to_json(const SourceSchema *schema)
{
    if (!schema->has_seen_files)
        return NULL;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "record", shape_to_json(schema->survey.record, schema->columns));
    json_add_string(json, "listing", schema->listing);
    return json;
}
