#include "plan/cost.h"

#include "plan/shape.h"

/* A deleted row is computed, netted against the inserts, and then found in the stored table. */
static const double delete_cost = 3;
/* Changes pass through scratch tables, which a rebuild does without. */
static const double break_even_share = 0.6;
/* Below this either way takes a few milliseconds, and changes keep the work downstream small. */
static const double trivial_rows = 10000;

static Estimate estimate_join(const Rel *join, Estimate left, Estimate right)
{
    double rows = join->join == JOIN_SEMI || join->join == JOIN_ANTI ? left.rows : MAX(left.rows, right.rows);
    double per_left = rows / MAX(left.rows, 1), per_right = rows / MAX(right.rows, 1);
    return (Estimate){rows, left.inserted_rows * per_left + right.inserted_rows * per_right,
                      left.deleted_rows * per_left + right.deleted_rows * per_right};
}

Estimate cost_estimate(const Rel *rel)
{
    if (rel->kind == REL_VALUES)
        return (Estimate){list_length(rel->rows), 0, 0};
    if (!rel->input) {
        const Input *input = input_of(rel);
        return (Estimate){(double)input->rows, (double)input->inserted_rows, (double)input->deleted_rows};
    }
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

double cost_of_changes(Estimate estimate)
{
    return estimate.inserted_rows + delete_cost * estimate.deleted_rows;
}

bool cost_favours_recompute(double work, double rows)
{
    return work > trivial_rows && work > break_even_share * rows;
}
