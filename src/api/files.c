#include "api/call.h"
#include "base/text.h"
#include "output/dump.h"
#include "output/run_directory.h"
#include "run/stored_snapshot.h"
#include "setup/scene_schema.h"

_Static_assert((int)TALUS_RUN_RUNNING == RUN_RUNNING && (int)TALUS_RUN_STOPPED == RUN_STOPPED &&
                   (int)TALUS_RUN_FINISHED == RUN_FINISHED && (int)TALUS_RUN_FAILED == RUN_FAILED,
               "states are converted by a cast");

const char *talus_run_state_name(TalusRunState state) {
    return state <= TALUS_RUN_FAILED ? run_state_names[state] : "unknown";
}

TalusStatus talus_run_state(const char *directory, TalusRunState *state, TalusError *error) {
    Call call = call_begin(__func__);
    RunDirectory files = run_directory_at(directory);
    RunState found = run_directory_state(&files);
    if (found == RUN_ABSENT)
        (void)refuse(&call.error, ((Place){directory, 0}),
                     "there is no run here; give a directory with a summary.json");
    else
        *state = (TalusRunState)found;
    run_directory_close(&files);
    return call_end(&call, error);
}

static bool dump(const RunDirectory *files, const TalusDumpDef *def, FILE *out, Error *error) {
    if (def->contacts && def->stress)
        return refuse(error, COMMAND_LINE, "contacts and stresses are two tables; ask for one");
    if ((def->contacts || def->stress) && def->format != TALUS_DUMP_CSV)
        return refuse(error, COMMAND_LINE, "%s are printed only as CSV; leave out --format",
                      def->contacts ? "contacts" : "stresses");
    if (def->contacts || def->stress)
        return dump_survey(files, def->frame, def->contacts ? &contact_survey : &stress_survey, out, error);
    DumpKind kind = def->format == TALUS_DUMP_CSV      ? DUMP_PARTICLES
                    : def->format == TALUS_DUMP_LAMMPS ? DUMP_LAMMPS
                                                       : DUMP_LAMMPS_DATA;
    return dump_state(files, def->frame, kind, out, error);
}

TalusStatus talus_dump(const char *directory, const TalusDumpDef *def, FILE *out, TalusError *error) {
    Call call = call_begin(__func__);
    RunDirectory files = run_directory_at(directory);
    dump(&files, def, out, &call.error);
    run_directory_close(&files);
    return call_end(&call, error);
}

void talus_write_schema(FILE *out) {
    Call call = call_begin(__func__);
    scene_schema_write(out);
    call_end(&call, NULL);
}

void talus_advise(const char *const *words, const char *wrong, char *advice, size_t size) {
    Arena arena = {0};
    snprintf(advice, size, "%s", text_advise(&arena, words, wrong));
    arena_free(&arena);
}
