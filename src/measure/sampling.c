#include "measure/sampling.h"

#include "measure/coordination.h"
#include "measure/locator.h"
#include "measure/measure.h"

Samples samples_open(const Scene *scene, const Ledger *ledger) {
    Samples samples = {0};
    samples.at = arena_zeroed(&samples.arena, scene->measures.count, sizeof(Sample));
    for (size_t i = 0; i < scene->measures.count; i++) {
        const MeasureType *type = measure_type_of(&scene->measures.at[i]);
        Sample *sample = &samples.at[i];
        sample->rows = scene->measures.at[i].rows;
        while (type->columns[sample->columns])
            sample->columns++;
        sample->values = type->sample
                             ? arena_zeroed(&samples.arena, sample->rows * sample->columns, sizeof(double))
                             : ledger->totals[i];
    }
    return samples;
}

static bool is_judged_in_every_step(const Scene *scene, const EventState *events, size_t measure) {
    bool judged = false;
    for (size_t i = 0; i < scene->events.count; i++) {
        const EventEntry *event = &scene->events.at[i];
        judged |= event->when.log.text && event->when.measure_index == (int)measure &&
                  event_is_armed(scene, events, i);
    }
    return judged;
}

bool samples_schedule(Samples *samples, const EventState *events, const Step *step) {
    bool needs_contacts = false;
    for (size_t i = 0; i < step->scene->measures.count; i++) {
        const MeasureEntry *measure = &step->scene->measures.at[i];
        const MeasureType *type = measure_type_of(measure);
        samples->at[i].is_due = measure_is_due(measure, step);
        samples->at[i].taken =
            samples->at[i].is_due || measure->mean || is_judged_in_every_step(step->scene, events, i);
        needs_contacts |= (samples->at[i].taken && type->needs_contacts) || type->observe;
    }
    return needs_contacts;
}

void samples_observe(const StepView *view) {
    for (size_t i = 0; i < view->step->scene->measures.count; i++) {
        const MeasureEntry *measure = &view->step->scene->measures.at[i];
        if (measure_type_of(measure)->observe)
            measure_type_of(measure)->observe(measure->settings, view);
    }
}

/* Makes the values the mean since the last sample that was due. The sums are followed by the time that they
 * span. */
static void take_mean(Sample *sample, const MeasureEntry *measure, const StepView *view) {
    size_t count = measure->mean_words - 1;
    double *sums = measure_kept(measure->settings, view) + measure->own_words;
    sums[count] += view->step->span;
    for (size_t i = 0; i < count; i++) {
        sums[i] += view->step->span * sample->values[i];
        sample->values[i] = sums[i] / sums[count];
    }
    if (sample->is_due)
        memset(sums, 0, measure->mean_words * sizeof(double));
}

void samples_accumulate(Ledger *ledger, StepView view) {
    view.locator = &(Locator){0};
    for (size_t i = 0; i < view.step->scene->measures.count; i++) {
        const MeasureEntry *measure = &view.step->scene->measures.at[i];
        if (measure_type_of(measure)->accumulate)
            measure_type_of(measure)->accumulate(measure->settings, &view, ledger->totals[i]);
    }
    locator_free(view.locator);
}

void samples_take(Samples *samples, StepView view, Halo *halo, bool after_exchange) {
    Coordination *coordination = NULL;
    view.locator = &(Locator){0};
    for (size_t i = 0; i < view.step->scene->measures.count; i++) {
        const MeasureEntry *measure = &view.step->scene->measures.at[i];
        const MeasureType *type = measure_type_of(measure);
        if (!samples->at[i].taken || !type->sample || type->after_exchange != after_exchange)
            continue;
        if (type->needs_contacts && !coordination)
            view.coordination = coordination = count_coordination(&view, halo);
        type->sample(measure->settings, &view, samples->at[i].values);
        if (measure->mean)
            take_mean(&samples->at[i], measure, &view);
    }
    free(coordination);
    locator_free(view.locator);
}

/* Totals are never out of date. */
double samples_watched(const Samples *samples, const Scene *scene, const Condition *when) {
    const Sample *sample = &samples->at[when->measure_index];
    return sample->taken || !measure_type_of(&scene->measures.at[when->measure_index])->sample
               ? sample->values[(size_t)when->bin * sample->columns + (size_t)when->quantity_index]
               : NAN;
}
