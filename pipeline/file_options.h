#pragma once
#include "pipeline/file_source.h"

/* Sets the fields of `source` that the call's arguments after the path name, and refuses any other option. */
bool file_options_apply(Tree *tree, const Rel *call, FileSource *source, GError **error);

/* Whether the call gives the option, under any of its names. */
bool file_options_has(const Rel *call, const char *name);

/* The text of a literal argument. */
const char *file_options_text(const Argument *argument, GError **error);
