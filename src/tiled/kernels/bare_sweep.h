/* The sweep over spheres with no cell and no resistances, where most of a run's time goes. The blocks of a
   colour follow each other through the three stages of an update. One mostly loads, one divides and one
   stores, so the processor can overlap them. */
#pragma once

#include "tiled/kernels/lookout.h"
#include "tiled/kernels/progress.h"
#include "tiled/kernels/update_begin.h"

TEMPLATE bool run_is_bare(BatchRun run, FrictionLaw law) {
    return !run.levers && !run.images && (!run.resistances || law == LAW_NONE);
}

/* A block on its way. */
typedef struct Staged {
    Update updates[LANES / WIDTH];
    Frame frames[LANES / WIDTH];
} Staged;

typedef struct BareSweep {
    BatchRun run;
    FrictionLaw law;
    bool is_compliant;
    const Cones *cones;
    const Vector *offset;
    Sweep sweep;
    Number *slots;
    Lookout lookout;
    Progress progress;
} BareSweep;

#define FOR_PARTS(lane) ROLLED for (size_t lane = 0; (lane) < LANES; (lane) += WIDTH)

TEMPLATE void bare_begin(BareSweep *self, Staged *staged, size_t block) {
    int rows = law_rows(self->law);
    look_ahead(&self->lookout, self->run, rows, self->cones, self->offset, self->sweep);
    FOR_PARTS (lane)
        update_begin(&staged->updates[lane / WIDTH], &staged->frames[lane / WIDTH],
                     lanes_at(self->run, NULL, block, lane, rows, true), self->law,
                     rows_load(self->offset, block, lane, rows), self->slots);
}

TEMPLATE void bare_solve(BareSweep *self, Staged *staged, size_t block) {
    FOR_PARTS (lane) {
        /* A copy, so that only the step goes back to memory. */
        Update *kept = &staged->updates[lane / WIDTH], own = *kept;
        update_solve(&own, self->law, true, self->cones->friction, self->is_compliant ? self->cones : NULL,
                     self->sweep, block, lane);
        kept->step = own.step;
        if (self->sweep.sums != SUMS_NEVER)
            progress_add(&self->progress, lane, update_figures(&own, law_rows(self->law)));
    }
}

TEMPLATE void bare_apply(const BareSweep *self, const Staged *staged, size_t block) {
    FOR_PARTS (lane)
        contact_apply(lanes_at(self->run, NULL, block, lane, law_rows(self->law), true),
                      &staged->frames[lane / WIDTH], staged->updates[lane / WIDTH].step, self->slots);
}

enum { STAGED_BLOCKS = 4 };

TEMPLATE void bare_sweep_colour(BareSweep *self, Staged staged[STAGED_BLOCKS], Span colour) {
    size_t end = colour.end, coming = next_block(self->run, colour.first, self->sweep), begun = end,
           solved = end;
    for (size_t turn = 2; coming < end || begun < end || solved < end; turn++) {
        if (coming < end)
            bare_begin(self, &staged[turn % STAGED_BLOCKS], coming);
        if (begun < end)
            bare_solve(self, &staged[(turn - 1) % STAGED_BLOCKS], begun);
        if (solved < end)
            bare_apply(self, &staged[(turn - 2) % STAGED_BLOCKS], solved);
        solved = begun;
        begun = coming;
        coming = coming < end ? next_block(self->run, coming + 1, self->sweep) : coming;
    }
}

TEMPLATE void bare_sweep_run(BatchRun run, FrictionLaw law, bool is_compliant, const Cones *cones,
                             const Vector *offset, Sweep sweep, Number *slots, SweepSums *sums) {
    /* The compiler then knows of these, and that no store changes them. */
    const Cones own = {.friction = cones->friction,
                       .compliance = is_compliant ? cones->compliance : NULL,
                       .tangent_compliance = cones->tangent_compliance};
    run.images = run.resistances = NULL;
    sweep.skips_cold = may_skip_cold(sweep, cones);
    BareSweep self = {run, law, is_compliant, &own, offset, sweep, slots, .lookout = lookout_begin(run)};
    Staged staged[STAGED_BLOCKS];
    size_t idle = 0;
    for (Span colour = {0, run.blocks.first}; colour.end < run.blocks.end;) {
        colour = (Span){colour.end, colour.end + run.alike[colour.end] % COLD_BLOCK};
        bare_sweep_colour(&self, staged, colour);
        if (sweep.skips_cold || !law_lets_skip(cones))
            continue;
        for (size_t block = colour.end; block-- > colour.first && is_cold(run, block);)
            idle += put_idle_to_sleep(run, (Span){block, block + 1}, sweep, law_rows(law));
    }
    if (sweep.sums != SUMS_NEVER)
        sweep_sums_add(sums, progress_total(self.progress, cones, idle));
}
