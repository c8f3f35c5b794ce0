#include "base/tally.h"

static const double bounds[] = {0.01, 0.05, 0.25, 1, 5, 30, 120, 600, 3600};

typedef struct {
    double sum;
    /* Only a histogram has these: how many observations were within each bound, and then all. */
    double within[];
} Series;

struct Tally {
    GTree *metrics; /* a Metric to a tree, from labels as they are printed to Series */
};

static int compare_metrics(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(((const Metric *)a)->name, ((const Metric *)b)->name);
}

static int compare_labels(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

Tally *tally_new(void)
{
    return g_memdup2(&(Tally){g_tree_new_full(compare_metrics, NULL, NULL, (GDestroyNotify)g_tree_unref)},
                     sizeof(Tally));
}

void tally_free(Tally *tally)
{
    if (tally)
        g_tree_unref(tally->metrics);
    g_free(tally);
}

static void append_label(GString *out, const char *label, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value ?: "", -1);
    g_string_append(g_string_append(g_string_append(out, out->len ? "," : ""), label), "=\"");
    for (const char *c = valid; *c; c++) {
        if (*c == '\\' || *c == '"' || *c == '\n')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c == '\n' ? 'n' : *c);
    }
    g_string_append_c(out, '"');
}

void tally_add_to(Tally *tally, const Metric *metric, double amount, const char *const *values)
{
    GTree *all = g_tree_lookup(tally->metrics, metric);
    if (!all) {
        all = g_tree_new_full(compare_labels, NULL, g_free, g_free);
        g_tree_insert(tally->metrics, (Metric *)metric, all);
    }
    g_autoptr(GString) labels = g_string_new(NULL);
    for (int i = 0; i < METRIC_LABELS_MAX && metric->labels[i]; i++)
        append_label(labels, metric->labels[i], values[i]);
    size_t buckets = metric->kind == METRIC_HISTOGRAM ? G_N_ELEMENTS(bounds) + 1 : 0;
    Series *series = g_tree_lookup(all, labels->str);
    if (!series) {
        series = g_malloc0(sizeof *series + buckets * sizeof(double));
        g_tree_insert(all, g_strdup(labels->str), series);
    }
    series->sum += amount;
    for (size_t i = 0; i < buckets; i++)
        series->within[i] += i == G_N_ELEMENTS(bounds) || amount <= bounds[i];
}

void tally_forget(Tally *tally, const char *label, const char *value)
{
    g_autoptr(GString) start = g_string_new(NULL);
    append_label(start, label, value);
    for (GTreeNode *metric = g_tree_node_first(tally->metrics); metric; metric = g_tree_node_next(metric)) {
        GTree *all = g_tree_node_value(metric);
        for (GTreeNode *node; (node = g_tree_lower_bound(all, start->str)) &&
                              g_str_has_prefix(g_tree_node_key(node), start->str);)
            g_tree_remove(all, g_tree_node_key(node));
    }
}

static void print_sample(const Metric *metric, const char *suffix, const char *labels, double value,
                         GString *out)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(g_string_append(out, metric->name), suffix);
    if (*labels)
        g_string_append_c(g_string_append(g_string_append_c(out, '{'), labels), '}');
    g_string_append(g_string_append_c(out, ' '), g_ascii_formatd(number, sizeof number, "%.15g", value));
    g_string_append_c(out, '\n');
}

static void print_histogram(const Metric *metric, const char *labels, const Series *series, GString *out)
{
    for (size_t i = 0; i <= G_N_ELEMENTS(bounds); i++) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE] = "+Inf";
        if (i < G_N_ELEMENTS(bounds))
            g_ascii_formatd(bound, sizeof bound, "%g", bounds[i]);
        g_autoptr(GString) bucket = g_string_new(labels);
        append_label(bucket, "le", bound);
        print_sample(metric, "_bucket", bucket->str, series->within[i], out);
    }
    print_sample(metric, "_sum", labels, series->sum, out);
    print_sample(metric, "_count", labels, series->within[G_N_ELEMENTS(bounds)], out);
}

void tally_print(const Tally *tally, GString *out)
{
    static const char *const kinds[] = {
        [METRIC_COUNTER] = "counter", [METRIC_GAUGE] = "gauge", [METRIC_HISTOGRAM] = "histogram"};
    for (GTreeNode *entry = g_tree_node_first(tally->metrics); entry; entry = g_tree_node_next(entry)) {
        const Metric *metric = g_tree_node_key(entry);
        g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                               kinds[metric->kind]);
        for (GTreeNode *node = g_tree_node_first(g_tree_node_value(entry)); node;
             node = g_tree_node_next(node)) {
            const Series *series = g_tree_node_value(node);
            if (metric->kind == METRIC_HISTOGRAM)
                print_histogram(metric, g_tree_node_key(node), series, out);
            else
                print_sample(metric, "", g_tree_node_key(node), series->sum, out);
        }
    }
}
