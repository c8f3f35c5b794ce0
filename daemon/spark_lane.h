#pragma once
#include "daemon/job.h"

/* Keeps the jobs of Spark's lane from the scheduler until their update has an application, starts that, and
 * releases it. There is one application at a time, since a second might wait for the first one's executors
 * while it holds the lane's only slot. */
typedef struct SparkLane SparkLane;

SparkLane *spark_lane_new(Daemon *daemon);
/* Returns when the application has ended. Accepts NULL. */
void spark_lane_free(SparkLane *lane);

/* These are called within a step. */

/* In place of telling the scheduler of the job. */
void spark_lane_admit(SparkLane *lane, Job *job);
/* At the end of every step, before the scheduler's turn. */
void spark_lane_step(SparkLane *lane);
/* Records what ran where in a slice that a job of the lane has finished. */
void spark_lane_note_slice(SparkLane *lane, const Job *job, const cJSON *reply);
