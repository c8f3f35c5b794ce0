#pragma once
#include "engine/files/records.h"

/* What the scan needs of a JsonFile beyond engine/files/records.h. */
struct JsonFile {
    const FileSource *source;
    const SourceFile *file;
    Lines *lines;
    bool is_document; /* its records end with their brackets, not with lines */
    bool in_array;
    bool is_cut_off; /* known once the last record is read */
    GString *strict;
    Spelling *spelling;
    bool is_surveyed;
};

/* As json_file_open, on lines that are at the top of the file. */
JsonFile *json_file_start(Arena *arena, const FileSource *source, const SourceFile *file, Lines *lines,
                          GError **error);

/* Whether `text` stops within the object or array that it starts. */
bool json_is_unfinished(const JsonOptions *options, Text text);
