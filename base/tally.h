#pragma once
#include <glib.h>

/* Numbers with labels, printed in Prometheus' text format. */
typedef struct Tally Tally;

typedef enum { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM /* of seconds */ } MetricKind;

enum { METRIC_LABELS_MAX = 4 };

/* A tally borrows it for good. */
typedef struct {
    const char *name;
    MetricKind kind;
    const char *help;
    const char *labels[METRIC_LABELS_MAX];
} Metric;

Tally *tally_new(void);
/* Accepts NULL. */
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* Adds to the series that has these values for the metric's labels, in order; or for a histogram, observes.
 * The values may be any text, or NULL for none. */
#define tally_add(tally, metric, amount, ...)                                                                \
    tally_add_to(tally, metric, (double)(amount), (const char *[METRIC_LABELS_MAX]){__VA_ARGS__})
void tally_add_to(Tally *tally, const Metric *metric, double amount, const char *const *values);

/* Drops each series whose first label is this one, with this value. */
void tally_forget(Tally *tally, const char *label, const char *value);

void tally_print(const Tally *tally, GString *out);
