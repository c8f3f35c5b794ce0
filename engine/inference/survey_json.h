#pragma once
#include "engine/files/records.h"
#include "engine/inference/shape.h"

/* Learns from the records of one JSON file. */
typedef struct JsonSurvey JsonSurvey;

JsonSurvey *json_survey_new(Arena *arena, const FileSource *source, JsonFile *file, Shape *record);
/* Fails, having learnt nothing, if `raw` is no JSON object. */
bool json_survey_add(JsonSurvey *survey, Text raw, GError **error);
/* Puts the fields in the order of their names, as Spark does. */
void json_survey_finish(JsonSurvey *survey);
