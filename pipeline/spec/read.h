#pragma once
#include "pipeline/spec/value.h"

/* Whether `path` ends in .json, .yaml or .yml, in any letter case. */
bool read_knows(const char *path);

/* The documents in the text of the file problems->path, as a list of Value: JSON if the name says so, and
 * otherwise YAML. There is at least one. Returns NULL after a complaint. */
GPtrArray *read_documents(const char *text, Problems *problems);

/* The same for a file that may hold only one. */
Value *read_document(const char *text, Problems *problems);

/* What read_documents chooses between. They take valid UTF-8, and add to `documents`. */
bool read_json(const char *text, GPtrArray *documents, Problems *problems);
bool read_yaml(const char *text, GPtrArray *documents, Problems *problems);

/* The line, from 1, that `place` in `text` lies on. */
int read_line_of(const char *text, const char *place);
