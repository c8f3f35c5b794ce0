#include "pipeline/spec/read.h"

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, ending) == 0;
}

bool read_knows(const char *path)
{
    return has_ending(path, ".json") || has_ending(path, ".yaml") || has_ending(path, ".yml");
}

int read_line_of(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

static bool read_into(const char *text, GPtrArray *documents, Problems *problems)
{
    const char *invalid = NULL;
    if (!g_utf8_validate(text, -1, &invalid))
        return complain_at_line(problems, read_line_of(text, invalid),
                                "the text is not valid UTF-8: save the file as UTF-8");
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += strlen("\xEF\xBB\xBF");
    guint earlier = problems->count;
    bool read = (has_ending(problems->path, ".json") ? read_json : read_yaml)(text, documents, problems);
    return read && problems->count == earlier &&
           (documents->len || complain_at_line(problems, 1, "the file is empty: fill it in or remove it"));
}

GPtrArray *read_documents(const char *text, Problems *problems)
{
    GPtrArray *documents = arena_list(problems->arena);
    return read_into(text, documents, problems) ? documents : NULL;
}

Value *read_document(const char *text, Problems *problems)
{
    GPtrArray *documents = read_documents(text, problems);
    if (list_length(documents) > 1)
        complain(problems, documents->pdata[1], "this file may hold only one document");
    return list_length(documents) == 1 ? documents->pdata[0] : NULL;
}
