#pragma once
#include "engine/listing.h"

/* Has a thread bring users' files, a list of SourceFile, into the page cache: the disk then works on the next
 * slice while this one is decoded. It outlives the job, and a later call ends it. Failures are left for the
 * reader to find. */
void read_ahead(const GPtrArray *files);
