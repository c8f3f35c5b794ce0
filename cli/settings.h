#pragma once
#include "daemon/daemon.h"

/* What `weir serve` is told. */
typedef struct {
    DaemonOptions daemon; /* owns its strings; the folder, secrets and budget are left to the caller */
    char *config;
    char *data;
    char *listen;
    char *tls_cert, *tls_key;
    bool is_behind_proxy;
    char *log_format;
    int64_t memory_bytes; /* this and the next are 0 unless given */
    int64_t workers[LANE_COUNT];
} Settings;

typedef enum {
    SETTING_TEXT,   /* char * */
    SETTING_PATH,   /* char *; in the config file, relative to that file */
    SETTING_TEXTS,  /* char **, or NULL for none */
    SETTING_PATHS,  /* likewise */
    SETTING_COUNT,  /* int64_t, from 1 to `most` */
    SETTING_SIZE,   /* int64_t bytes, written as 800M or 2G */
    SETTING_SWITCH, /* bool */
} SettingKind;

/* One row gives the flag --NAME, the variable WEIR_NAME, the config file's key NAME, and their help. */
typedef struct {
    const char *name; /* NULL ends the table */
    SettingKind kind;
    size_t offset; /* in Settings */
    const char *placeholder;
    const char *help;
    const char *preset; /* the value that holds unless one is given; may be NULL */
    int64_t most;
} Setting;

extern const Setting settings_table[];

/* The table as flags, which gather what they are given for settings_read. */
typedef struct SettingFlags SettingFlags;
/* `extra` ends in {0}, and is put after the table's entries. */
SettingFlags *setting_flags_new(const GOptionEntry *extra);
const GOptionEntry *setting_flags_entries(const SettingFlags *flags);
void setting_flags_free(SettingFlags *flags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingFlags, setting_flags_free)

/* Fills the zeroed `settings`. Each comes whole from the first of these that has it: the flags, `environment`
 * (which may be NULL), the config file, the preset. A failure names the flag, the variable or the line. */
bool settings_read(Settings *settings, const SettingFlags *flags, char **environment, GError **error);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* The names of those that differ, joined by commas; for g_free. */
char *settings_differences(const Settings *one, const Settings *other);
