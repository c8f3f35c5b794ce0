#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The setting, or table property, for the least time between a flow's runs in a continuous update. */
#define TRIGGER_INTERVAL_KEY "pipelines.trigger.interval"

/* Reads a time such as "10 seconds" or "1 hour". Otherwise a WEIR_ERROR_INVALID. */
bool trigger_interval_parse(const char *text, int64_t *ms, GError **error);
