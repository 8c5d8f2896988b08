#include "model/sizes.h"

#include "base/vec3.h"

enum { FINE_BINS = 2048 };

/* The share, in the law's own weighting and up to a constant factor, between two close radii. */
static double bin_share(const Sizes *sizes, double low, double high) {
    double middle = (low + high) / 2;
    if (sizes->law == SIZE_NORMAL) {
        double score = (middle - sizes->centre) / sizes->spread;
        return exp(-score * score / 2) * (high - low);
    }
    if (sizes->law == SIZE_LOGNORMAL) {
        double score = log(middle / sizes->centre) / sizes->spread;
        return exp(-score * score / 2) * (high - low) / middle;
    }
    return high - low;
}

/* Appends fine bins across one coarse interval, which holds `weight` times what bin_share gives. They grow
   with the radius, because the number in a share of the mass falls with its cube. */
static void add_bins(Sizes *sizes, double low, double high, size_t bins, double weight) {
    SizeTable *fine = &sizes->by_number;
    for (size_t bin = 1; bin <= bins; bin++) {
        SizePoint last = fine->at[fine->count - 1];
        double radius = bin == bins ? high : low * pow(high / low, (double)bin / (double)bins);
        double share = weight * bin_share(sizes, last.radius, radius);
        double relative = (last.radius + radius) / (2 * sizes->min);
        if (sizes->by_mass)
            share /= relative * relative * relative;
        fine->at[fine->count++] = (SizePoint){radius, last.share_below + share};
    }
}

void sizes_prepare(Sizes *sizes, Arena *arena) {
    size_t intervals = sizes->law == SIZE_TABLE ? sizes->table.count - 1 : 1;
    size_t bins = FINE_BINS / intervals + 16;
    SizeTable *fine = &sizes->by_number;
    *fine = (SizeTable){arena_zeroed(arena, intervals * bins + 1, sizeof(SizePoint)), 1};
    fine->at[0].radius = sizes->min;
    if (sizes->min == sizes->max) {
        fine->at[fine->count++] = (SizePoint){sizes->max, 1};
    } else if (sizes->law == SIZE_TABLE) {
        for (const SizePoint *row = sizes->table.at; row < sizes->table.at + intervals; row++)
            add_bins(sizes, row[0].radius, row[1].radius, bins,
                     (row[1].share_below - row[0].share_below) / (row[1].radius - row[0].radius));
    } else {
        add_bins(sizes, sizes->min, sizes->max, bins, 1);
    }
    double total = fine->at[fine->count - 1].share_below;
    for (size_t i = 0; i < fine->count; i++)
        fine->at[i].share_below /= total;
}

double sizes_quantile(const Sizes *sizes, double share) {
    const SizePoint *low = sizes->by_number.at, *high = low + sizes->by_number.count - 1;
    while (high - low > 1) {
        const SizePoint *middle = low + (high - low) / 2;
        if (middle->share_below <= share)
            low = middle;
        else
            high = middle;
    }
    double along = (share - low->share_below) / (high->share_below - low->share_below);
    return lesser(low->radius + along * (high->radius - low->radius), high->radius);
}

double sizes_moment(const Sizes *sizes, int power) {
    double mean = 0;
    for (size_t i = 1; i < sizes->by_number.count; i++) {
        const SizePoint *high = &sizes->by_number.at[i], *low = high - 1;
        double term = high->share_below - low->share_below;
        for (int k = 0; k < power; k++)
            term *= (low->radius + high->radius) / 2;
        mean += term;
    }
    return mean;
}
