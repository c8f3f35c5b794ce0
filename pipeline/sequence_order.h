#pragma once
#include "sql/tree.h"

/* A value that sorts as the numbers and times do which the text in `value` spells. It has the same type, and
 * is NULL where that is. Returns `value` itself if it holds no text. */
Expr *sequence_order(Tree *tree, Expr *value);
