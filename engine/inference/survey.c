#include "engine/inference/survey.h"

#include "base/error.h"
#include "engine/files/file_end.h"
#include "engine/inference/survey_json.h"
#include "engine/inference/values.h"

enum {
    /* A column that has had so many values and no date is not looked through for dates any further. */
    MOMENT_PATIENCE = 1000,
    LEAST_THREAD_BYTES = 1 << 20,
    MARK_BYTES = 4, /* fewer may be the start of a compressed file */
};

/* One file's survey, which lives only until it is merged. */
typedef struct {
    Arena *arena;
    const FileSource *source;
    const SourceFile *file;
    int64_t bytes_left;
    Shape *record;
    const char *flaw;
    int64_t flaws;
    bool has_foreign_bytes;
} FileSurvey;

/* A run of the files, for one thread. */
typedef struct {
    Arena *arena;
    const SurveyOrder *order;
    GPtrArray *files;
    Survey survey;
    GError *error;
} Share;

static bool is_wanted(FileSurvey *survey, const Record *record)
{
    if (!record->raw.at || survey->bytes_left <= 0)
        return false;
    survey->bytes_left -= (int64_t)text_length(record->raw) + 1;
    survey->flaw = survey->flaw ?: arena_strdup(survey->arena, record->flaw);
    survey->flaws += record->flaw != NULL;
    survey->has_foreign_bytes |= record->flaw && !text_check_encoding(record->raw, NULL);
    return true;
}

static bool survey_json(FileSurvey *survey, GError **error)
{
    JsonFile *file = json_file_open(survey->arena, survey->source, survey->file, error);
    if (!file)
        return false;
    JsonSurvey *json = json_survey_new(survey->arena, survey->source, file, survey->record);
    Record record;
    bool is_read = true;
    while ((is_read = json_file_next(file, &record, error)) && is_wanted(survey, &record)) {
        g_autoptr(GError) flaw = NULL;
        if (!record.flaw && !json_survey_add(json, record.raw, survey->flaw ? NULL : &flaw) && flaw)
            survey->flaw = arena_strdup(survey->arena, flaw->message);
    }
    json_survey_finish(json);
    return is_read;
}

static void survey_row(CsvFile *csv, const GPtrArray *columns, int64_t row)
{
    FOR_EACH (Shape, column, columns) {
        Text value = csv_file_value(csv, column_index);
        if (!value.at)
            continue;
        Spelling *spelling = csv_file_spelling(csv, column_index);
        guint seen = column->facts.seen;
        bool tries_moments =
            row < MOMENT_PATIENCE || !(seen & SEEN_TEXT) || (seen & (SEEN_DATE | SEEN_TIMESTAMP));
        facts_add(&column->facts, facts_of_text(spelling, value, tries_moments));
        column->doubt = column->doubt ?: spelling->doubt;
    }
}

/* A field with neither a name nor a value is only a separator too many. */
static void add_columns(FileSurvey *survey, const CsvFile *csv, const GPtrArray *columns)
{
    FOR_EACH (Shape, column, columns) {
        if (!column->facts.seen && csv_file_lacks_name(csv, column_index))
            continue;
        Shape *field = shape_field(survey->arena, survey->record, survey->record,
                                   csv_file_names(csv)->pdata[column_index]);
        if (field) {
            facts_add(&field->facts, column->facts);
            field->doubt = column->doubt;
        }
    }
}

static bool survey_csv(FileSurvey *survey, GError **error)
{
    CsvFile *csv = csv_file_open(survey->arena, survey->source, survey->file, error);
    if (!csv)
        return false;
    GPtrArray *columns = arena_list(survey->arena);
    const GPtrArray *names = csv_file_names(csv);
    bool needs_all_rows = survey->source->infer_column_types;
    for (guint i = 0; i < names->len; i++) {
        g_ptr_array_add(columns, shape_new(survey->arena));
        needs_all_rows |= csv_file_lacks_name(csv, i);
    }
    Record record;
    int64_t rows = 0;
    while (needs_all_rows || rows == 0) {
        if (!csv_file_next(csv, &record, error))
            return false;
        if (!is_wanted(survey, &record))
            break;
        if (!record.flaw)
            survey_row(csv, columns, rows++);
    }
    /* A header alone would settle its columns as STRINGs. */
    if (rows > 0)
        add_columns(survey, csv, columns);
    return true;
}

static bool survey_records(FileSurvey *survey, GError **error)
{
    FileFormat format = FORMAT_UNSTATED;
    if (!file_format_find(survey->source, survey->file, &format, error))
        return false;
    if (format == FORMAT_JSON || format == FORMAT_CSV)
        return format == FORMAT_JSON ? survey_json(survey, error) : survey_csv(survey, error);
    if (format == FORMAT_TEXT)
        return shape_field(survey->arena, survey->record, survey->record, "value");
    const Type *columns = parquet_file_schema(survey->arena, survey->file, error);
    if (columns)
        shape_declare(survey->arena, survey->record, columns);
    return columns != NULL;
}

static void survey_folders(FileSurvey *survey)
{
    const GPtrArray *folders = folder_values(survey->arena, survey->source, survey->file->path);
    FOR_EACH (FolderValue, folder, folders) {
        if (shape_find(survey->record, folder->name))
            continue;
        Shape *column = shape_field(survey->arena, survey->record, survey->record, folder->name);
        if (column)
            column->is_folder = true;
        if (column && folder->value)
            column->facts =
                facts_of_text(spelling_new(survey->arena, &(FileSource){0}), text_of(folder->value), true);
    }
}

/* Whether the scan of a file that taught nothing would fail too. Files from before a stream may never be
 * scanned. */
static bool is_refused(const FileSurvey *survey, const GError *failure)
{
    const FileSource *source = survey->source;
    bool is_misunderstood = source->mode == MODE_PERMISSIVE && !survey->file->is_pushed &&
                            (survey->flaws >= FEWEST_TO_JUDGE || survey->has_foreign_bytes);
    if (survey->record->fields || source->ignore_corrupt_files || !source->include_existing_files ||
        !(failure ? error_code(failure) == WEIR_ERROR_DATA : is_misunderstood))
        return false;
    FileEnd end;
    return survey->file->bytes >= MARK_BYTES && file_end_find(source, survey->file, &end, NULL) &&
           end.tail != TAIL_UNFINISHED;
}

static bool survey_file(Share *share, const SourceFile *file)
{
    g_autoptr(Arena) arena = arena_new();
    FileSurvey survey = {arena, share->order->source, file, share->order->file_bytes, shape_new(arena)};
    g_autoptr(GError) failure = NULL;
    if (share->order->reads_records && !survey_records(&survey, &failure)) {
        if (error_code(failure) == WEIR_ERROR_PASSING && g_file_test(file->path, G_FILE_TEST_EXISTS))
            return fail(&share->error, WEIR_ERROR_PASSING, "%s: %s", file->path, failure->message);
        survey.flaw = failure->message;
    }
    if (survey.flaw && !share->survey.flaw)
        share->survey.flaw = arena_printf(share->arena, "%s: %s", file->path, survey.flaw);
    if (survey.flaw && !share->survey.refusal && is_refused(&survey, failure))
        share->survey.refusal = arena_printf(share->arena, "%s: %s", file->path, survey.flaw);
    if (survey.record->fields || !share->order->reads_records)
        survey_folders(&survey);
    shape_merge(share->arena, share->survey.record, survey.record, file->path);
    return true;
}

static void *survey_share(void *context)
{
    Share *share = context;
    FOR_EACH (SourceFile, file, share->files)
        if (file->bytes > 0 && !survey_file(share, file))
            break;
    return NULL;
}

/* Runs of about equal bytes, whose arenas die with `scope`. */
static GPtrArray *make_shares(Arena *scope, const SurveyOrder *order, const GPtrArray *files)
{
    int64_t file_bytes = order->reads_records ? order->file_bytes : 0;
    int64_t all_bytes = 0;
    FOR_EACH (SourceFile, file, files)
        all_bytes += MIN(file->end - file->start, file_bytes);
    int64_t share_bytes = MAX(all_bytes / MAX(order->threads, 1), LEAST_THREAD_BYTES), bytes = 0;
    GPtrArray *shares = arena_list(scope);
    Share *share = NULL;
    FOR_EACH (SourceFile, file, files) {
        if (!share || bytes >= share_bytes * shares->len) {
            Arena *arena = arena_own(scope, arena_new(), (GDestroyNotify)arena_free);
            share = ARENA_NEW(scope, Share);
            *share = (Share){arena, order, arena_list(arena), {shape_new(arena)}};
            g_ptr_array_add(shares, share);
        }
        g_ptr_array_add(share->files, file);
        bytes += MIN(file->end - file->start, file_bytes);
    }
    return shares;
}

bool survey_files(Arena *arena, Survey *survey, const SurveyOrder *order, const GPtrArray *files,
                  GError **error)
{
    g_autoptr(Arena) scope = arena_new();
    const GPtrArray *shares = make_shares(scope, order, files);
    GPtrArray *helpers = arena_list(scope);
    FOR_EACH (Share, share, shares)
        g_ptr_array_add(helpers, share_index ? g_thread_new("survey", survey_share, share) : NULL);
    g_autoptr(GError) failure = NULL;
    FOR_EACH (Share, share, shares) {
        if (share_index)
            g_thread_join(helpers->pdata[share_index]);
        else
            survey_share(share);
        shape_merge(arena, survey->record, share->survey.record, NULL);
        survey->flaw = survey->flaw ?: arena_strdup(arena, share->survey.flaw);
        survey->refusal = survey->refusal ?: arena_strdup(arena, share->survey.refusal);
        failure = failure ?: g_steal_pointer(&share->error);
        g_clear_error(&share->error);
    }
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
