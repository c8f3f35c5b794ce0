#include "engine/planning_report.h"

static const char *maintenance_type(const FlowRun *run, const char *strategy)
{
    if (g_str_equal(strategy, "skip"))
        return "NO_OP";
    if (g_str_equal(strategy, stage_strategy(STAGE_ROWS)))
        return json_int(run->job->reply, "rows_deleted") ? "ROW_BASED" : "APPEND_ONLY";
    if (g_str_equal(strategy, stage_strategy(STAGE_MERGE)))
        return "GROUP_AGGREGATE";
    if (!g_str_equal(strategy, stage_strategy(STAGE_KEYS)))
        return "COMPLETE_RECOMPUTE";
    FOR_EACH (Stage, stage, run->plan->stages)
        if (stage->kind == STAGE_KEYS && !stage->aggregate)
            return "WINDOW_FUNCTION";
    return "GENERIC_AGGREGATE";
}

static void describe_size(cJSON *table, const Input *input)
{
    json_add_string(table, "table_name", input->name);
    json_add_string(table, "table_id", store_of(input)->table->uuid);
    json_add_int(table, "full_size", input->rows);
    json_add_int(table, "change_size", input->inserted_rows + input->deleted_rows);
}

void planning_report(const FlowRun *run, const char *issue)
{
    Job *job = run->job;
    cJSON *planning = cJSON_AddObjectToObject(job->reply, "planning");
    cJSON *technique = json_append_object(cJSON_AddArrayToObject(planning, "technique_information"));
    json_add_string(technique, "maintenance_type",
                    arena_printf(job->arena, "MAINTENANCE_TYPE_%s",
                                 maintenance_type(run, json_string(job->reply, "strategy"))));
    cJSON_AddTrueToObject(technique, "is_chosen");
    cJSON_AddTrueToObject(technique, "is_applicable");
    json_add_int(technique, "cost", run->rows_in);
    cJSON *issues = cJSON_AddArrayToObject(technique, "incrementalization_issues");
    if (issue) {
        cJSON *item = json_append_object(issues);
        json_add_string(item, "issue_type", issue);
        cJSON_AddTrueToObject(item, "prevent_incrementalization");
    }
    cJSON *sources = cJSON_AddArrayToObject(planning, "source_table_information");
    FOR_EACH (Input, input, job->inputs)
        if (store_of(input)->table)
            describe_size(json_append_object(sources), input);
    describe_size(cJSON_AddObjectToObject(planning, "target_table_information"),
                  target_part(run->target, 0)->input);
}
