#pragma once
#include "engine/flow_run.h"

/* One function for each kind of request in engine/protocol.h. Each fills in the job's reply. */

bool build_job(Job *job, GError **error);
bool view_job(FlowRun *run, GError **error);
bool stream_job(FlowRun *run, GError **error);
bool look_job(Job *job, GError **error);
bool reread_job(Job *job, GError **error);
bool upkeep_job(Job *job, GError **error);
bool query_job(Job *job, GError **error);
