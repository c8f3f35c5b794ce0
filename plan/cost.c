#include "plan/cost.h"

#include "plan/shape.h"

/* A deleted row is computed, netted against the inserts, and then found in the stored table. */
static const double delete_cost = 3;
/* Changes pass through scratch tables, which a rebuild does without. */
static const double break_even_share = 0.6;
/* Below this either way takes a few milliseconds, and changes keep the work downstream small. */
static const double trivial_rows = 10000;

/* Before the changes or after them. */
static double larger_size(Estimate estimate)
{
    return MAX(estimate.rows + MAX(estimate.deleted_rows - estimate.inserted_rows, 0), 1);
}

static Estimate estimate_join(const Rel *join, Estimate left, Estimate right)
{
    bool only_filters = join->join == JOIN_SEMI || join->join == JOIN_ANTI;
    double size = only_filters ? larger_size(left) : MAX(larger_size(left), larger_size(right));
    double per_left = size / larger_size(left), per_right = size / larger_size(right);
    double inserted = left.inserted_rows * per_left + right.inserted_rows * per_right;
    double deleted = left.deleted_rows * per_left + right.deleted_rows * per_right;
    return (Estimate){MAX(size - MAX(deleted - inserted, 0), 0), inserted, deleted};
}

static Estimate estimate_leaf(const Scan *scan)
{
    const Input *input = scan->input;
    double inserted = (double)input->inserted_rows, deleted = (double)input->deleted_rows;
    double cancelled =
        scan->net_changes ? (inserted + deleted - (double)input_of(scan->net_changes)->rows) / 2 : 0;
    return (Estimate){(double)input->rows, inserted - cancelled, deleted - cancelled};
}

Estimate cost_estimate(const Rel *rel)
{
    if (rel->kind == REL_VALUES)
        return (Estimate){list_length(rel->rows), 0, 0};
    if (!rel->input)
        return estimate_leaf(rel->binding);
    Estimate left = cost_estimate(rel->input);
    if (!rel->right)
        return left;
    Estimate right = cost_estimate(rel->right);
    if (rel->kind == REL_JOIN)
        return estimate_join(rel, left, right);
    return (Estimate){left.rows + right.rows, left.inserted_rows + right.inserted_rows,
                      left.deleted_rows + right.deleted_rows};
}

int64_t cost_rows_read(Tree *tree, Rel *rel)
{
    int64_t rows = 0;
    const GPtrArray *leaves = rel_leaves(tree, rel);
    FOR_EACH (Rel, leaf, leaves)
        rows += input_of(leaf)->rows;
    return rows;
}

int64_t cost_rows_changed(Tree *tree, Rel *rel)
{
    int64_t rows = 0;
    const GPtrArray *leaves = rel_leaves(tree, rel);
    FOR_EACH (Rel, leaf, leaves)
        rows += input_of(leaf)->inserted_rows + input_of(leaf)->deleted_rows;
    return rows;
}

double cost_changed_share(Estimate estimate)
{
    return MAX(estimate.inserted_rows, estimate.deleted_rows) / larger_size(estimate);
}

double cost_of_changes(Estimate estimate)
{
    return estimate.inserted_rows + delete_cost * estimate.deleted_rows;
}

bool cost_favours_recompute(double work, double rows)
{
    return work > trivial_rows && work > break_even_share * rows;
}
