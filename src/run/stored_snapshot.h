/* The contacts of a run's last state, or of one of its frames. No MPI. */
#pragma once

#include <stdio.h>

#include "measure/contact_survey.h"
#include "output/run_directory.h"

/* A `frame` of -1 is the last state. Nothing reaches the sink from a damaged file. */
bool survey_stored(const RunDirectory *run, int64_t frame, const Survey *survey, RowSink *sink, void *context,
                   Error *error);

/* As CSV. */
bool dump_survey(const RunDirectory *run, int64_t frame, const Survey *survey, FILE *out, Error *error);
