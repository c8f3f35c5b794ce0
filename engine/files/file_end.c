#include "engine/files/file_end.h"

#include "engine/files/lines.h"

bool file_end_find(const FileSource *source, const SourceFile *file, FileEnd *end, GError **error)
{
    *end = (FileEnd){lines_can_seek(file), file->start, lines_can_seek(file) ? TAIL_NONE : TAIL_WHOLE};
    if (!end->can_resume)
        return true;
    g_autoptr(Lines) lines = lines_open(file, error);
    if (!lines || !lines_move_to(lines, file->start, error))
        return false;
    for (Text line; lines_next(lines, &line, NULL) && line.at;) {
        if (lines_offset(lines) - end->records_end > (int64_t)text_length(line))
            end->records_end = lines_offset(lines);
        else
            end->tail = source->format != FORMAT_JSON              ? TAIL_UNSURE
                        : text_length(line) && line.end[-1] == 125 ? TAIL_WHOLE
                                                                   : TAIL_UNFINISHED;
    }
    return true;
}
