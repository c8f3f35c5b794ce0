#pragma once
#include "pipeline/flow.h"

/* What a build learns from outside its pipeline. It lets one thread at a time ask, and notes the answers, so
 * that a later build can tell whether they still hold. */
typedef struct Outside Outside;

/* It lives in `arena`, and borrows `surroundings`. */
Outside *outside_new(Arena *arena, const Surroundings *surroundings);

/* The surroundings for any thread to use. */
Surroundings outside_surroundings(Outside *outside);

/* Appends a line for each question and its answer, in a fixed order. */
void outside_print_answers(const Outside *outside, GString *out);

/* Asks the questions of such lines again. */
bool outside_answers_hold(const Surroundings *surroundings, const char *lines);
