#include "dynamics/agitation.h"

static void add_tile(Agitation *agitation, const Domain *domain, const Tile *tile,
                     const Machinery *machinery) {
    double squares = 0, count = 0;
    for (const Body *body = domain->bodies.at + tile->first; body < domain->bodies.at + tile->end; body++) {
        if (body->jolt == 0 || body_sleeps(body))
            continue;
        Vec3 before = vec3_sub(body->velocity.linear, machinery_kick(machinery, body));
        squares += vec3_dot(before, before);
        count++;
    }
    tally_add(&agitation->sums[AGITATION_SQUARES], squares);
    tally_add(&agitation->sums[AGITATED_BODIES], count);
}

void agitation_measure(Agitation *agitation, const Domain *domain, const Machinery *machinery) {
    *agitation = (Agitation){0};
    for (const Tile *tile = domain->tiles.at; tile < domain->tiles.at + domain->tiles.count; tile++)
        if (!tile->idle)
            add_tile(agitation, domain, tile, machinery);
    comm_tally_later(domain->comm, agitation->sums, AGITATION_SUMS);
}

double agitation_speed(const Agitation *agitation) {
    return sqrt(tally_sum(&agitation->sums[AGITATION_SQUARES]) /
                greater(tally_sum(&agitation->sums[AGITATED_BODIES]), 1));
}
