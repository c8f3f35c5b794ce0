#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* SQLite takes a write-ahead log that is damaged, cut short or missing for one that ends there, and so loses
 * transactions without a word. A file beside state.db therefore notes how many there have been. It is written
 * after each and never synced, so it may be behind but never ahead. */
#define HIGH_WATER_FILE "state.db-count"

/* 0 if the file is missing or makes no sense. */
int64_t high_water_read(const char *folder);
/* WEIR_ERROR_DAMAGED if state.db, read after `noted` was, holds fewer transactions. */
bool high_water_check(const char *folder, int64_t noted, int64_t held, GError **error);

/* A descriptor for high_water_note, or -1: without the file only this safeguard is lost. */
int high_water_open(const char *folder);
void high_water_note(int fd, int64_t transactions);
