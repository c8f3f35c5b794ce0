#pragma once
#include "sql/values/text.h"

/* Java's regular expressions. Use each from one thread. */
typedef struct Regex Regex;

/* Fails on a malformed pattern, and on the few things that only Java has. */
Regex *regex_new(Text pattern, GError **error);
void regex_free(Regex *regex);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regex, regex_free)

typedef enum { REGEX_FOUND, REGEX_NOT_FOUND, REGEX_TOO_COSTLY } RegexOutcome;

/* Finds the first match at or after `*from`, and moves that to where the next search starts. */
RegexOutcome regex_next(Regex *regex, Text subject, size_t *from);
int regex_group_count(const Regex *regex);
/* Negative if there is none. */
int regex_group_named(const Regex *regex, const char *name);
/* Of the last match. Empty if the group took no part in it. */
Text regex_group(const Regex *regex, Text subject, int group);
