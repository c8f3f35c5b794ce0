#include "storage/schema.h"

const char schema_of_pipelines[] = "";
