#include "storage/high_water.h"

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

/* The number stands twice, so that damage to this file raises no alarm. */
enum { DIGITS = 19, LINE_BYTES = DIGITS + 1 };

int64_t high_water_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, HIGH_WATER_FILE, NULL), *text = NULL;
    size_t length = 0;
    bool is_sound = g_file_get_contents(path, &text, &length, NULL) && length == 2 * (size_t)LINE_BYTES &&
                    memcmp(text, text + LINE_BYTES, LINE_BYTES) == 0;
    return is_sound ? g_ascii_strtoll(text, NULL, 10) : 0;
}

bool high_water_check(const char *folder, int64_t noted, int64_t held, GError **error)
{
    return held >= noted || fail(error, WEIR_ERROR_DAMAGED,
                                 "%s/state.db lacks its last %" G_GINT64_FORMAT
                                 " transactions: it is an older copy, or state.db-wal is damaged or missing. "
                                 "Nothing was deleted. Put the two back as they were, or run `weir restore "
                                 "BACKUP --replace`; or, "
                                 "to go on with what is left, delete " HIGH_WATER_FILE,
                                 folder, noted - held);
}

int high_water_open(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, HIGH_WATER_FILE, NULL);
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

void high_water_note(int fd, int64_t transactions)
{
    char text[2 * LINE_BYTES + 1];
    int length = g_snprintf(text, sizeof text, "%0*" G_GINT64_FORMAT "\n%0*" G_GINT64_FORMAT "\n", DIGITS,
                            transactions, DIGITS, transactions);
    G_GNUC_UNUSED ssize_t written = pwrite(fd, text, length, 0);
}
