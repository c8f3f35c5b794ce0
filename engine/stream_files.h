#pragma once
#include "engine/stream_batch.h"

/* The part of stream_batch_choose for one call of read_files. `source_number` is its place among the streams.
 */
bool stream_files_choose(const Chooser *chooser, Input *input, int source_number, GError **error);
