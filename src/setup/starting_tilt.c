/* The shear that a periodic cell starts with. */
#include "output/stored_state.h"
#include "setup/earlier_run.h"
#include "setup/inputs.h"

/* Shares of an edge: what rounding by hand may change, and what arithmetic may leave of no tilt. */
#define TYPED_ERROR 1e-4
#define ROUNDING_ERROR 1e-12

/* The box that one entry's particles come in. */
typedef struct SourceBox {
    Word source;
    Vec3 origin, edges[3]; /* an edge is zero if it is not known */
    int tilts;             /* of the edges along which the scene repeats */
    int flow, gradient;    /* of the last of them */
} SourceBox;

static double edge_part(const SourceBox *box, int edge, int axis) {
    return vec3_component(box->edges[edge], axis);
}

static bool repeats(const DomainSettings *domain, const SourceBox *box, int axis) {
    return domain->periodic & 1U << axis && edge_part(box, axis, axis) > 0;
}

/* A tilt by a whole edge gives the same images as none. */
static void find_tilts(SourceBox *box, const DomainSettings *domain) {
    for (int edge = 0; edge < 3; edge++) {
        for (int axis = 2; axis >= 0 && repeats(domain, box, edge); axis--) {
            if (axis == edge)
                continue;
            if (repeats(domain, box, axis))
                box->edges[edge] = vec3_add_scaled(
                    box->edges[edge], -rint(edge_part(box, edge, axis) / edge_part(box, axis, axis)),
                    box->edges[axis]);
            if (fabs(edge_part(box, edge, axis)) > ROUNDING_ERROR * edge_part(box, edge, edge)) {
                box->tilts++;
                box->flow = axis;
                box->gradient = edge;
            }
        }
    }
}

static bool read_earlier_cell(Communicator *comm, SourceBox *box, Error *error) {
    Checkpoint checkpoint;
    bool opened = earlier_run_open(&checkpoint, comm, box->source, error);
    if (opened) {
        StoredCell cell = stored_cell_of_checkpoint(&checkpoint, earlier_run_scene(&checkpoint));
        box->origin = (Vec3){cell.low[0], cell.low[1], cell.low[2]};
        stored_cell_edges(&cell, box->edges);
    }
    checkpoint_close(&checkpoint);
    return opened;
}

static bool has_edges_of(const DomainSettings *domain, const SourceBox *box) {
    for (int axis = 0; axis < 3; axis++) {
        double length = vec3_component(vec3_sub(domain->max, domain->min), axis);
        if (repeats(domain, box, axis) && fabs(length - edge_part(box, axis, axis)) > TYPED_ERROR * length)
            return false;
    }
    return true;
}

static const char *corner_text(Arena *arena, const DomainSettings *domain, const SourceBox *box,
                               bool highest) {
    NumberText parts[3];
    for (int axis = 0; axis < 3; axis++)
        parts[axis] =
            text_of_number(repeats(domain, box, axis)
                               ? vec3_component(box->origin, axis) + highest * edge_part(box, axis, axis)
                               : vec3_component(highest ? domain->max : domain->min, axis));
    return text_format(arena, "[%s, %s, %s]", parts[0].text, parts[1].text, parts[2].text);
}

static bool check_fit(Scene *scene, const SourceBox *box, Error *error) {
    DomainSettings wanted = scene->domain;
    if (box->tilts > 1)
        return refuse(
            error, scene->domain.place,
            "the box of %s has %d tilts, and a cell can have one; make fewer axes periodic, or write "
            "'tilt: 0' to drop them and accept overlaps at the faces",
            box->source.text, box->tilts);
    if (wanted.shear_axes[0] == box->flow && wanted.shear_axes[1] == box->gradient &&
        wanted.periodic & 1U << box->flow && has_edges_of(&wanted, box))
        return true;
    wanted.periodic |= 1U << box->flow;
    return refuse(
        error, scene->domain.place,
        "the box of %s is tilted, and this domain is not that box; write {min: %s, max: %s, periodic: "
        "[%s], shear_axes: [%c, %c], tilt: %s}, or 'tilt: 0' to drop the tilt",
        box->source.text, corner_text(&scene->arena, &wanted, box, false),
        corner_text(&scene->arena, &wanted, box, true),
        wanted.periodic == 7   ? "x, y, z"
        : wanted.periodic == 6 ? "y, z"
        : wanted.periodic == 5 ? "x, z"
                               : "x, y",
        "xyz"[box->flow], "xyz"[box->gradient],
        text_of_number(edge_part(box, box->gradient, box->flow)).text);
}

static bool tilt_of_inputs(Scene *scene, Communicator *comm, const Inputs *inputs, double *tilt,
                           Error *error) {
    for (size_t i = 0; i < scene->particles.count; i++) {
        const ParticleEntry *entry = &scene->particles.at[i];
        const RowLayout *layout = &inputs->files[i].particles.range.layout;
        SourceBox box = {entry->file.path, layout->origin,
                         .edges = {layout->edges[0], layout->edges[1], layout->edges[2]}};
        if (entry->source == PARTICLES_FROM_RUN && !read_earlier_cell(comm, &box, error))
            return false;
        find_tilts(&box, &scene->domain);
        if (box.tilts == 0)
            continue;
        if (!check_fit(scene, &box, error))
            return false;
        double own = edge_part(&box, box.gradient, box.flow);
        if (*tilt != 0 && fabs(own - *tilt) > TYPED_ERROR * edge_part(&box, box.flow, box.flow))
            return refuse(
                error, scene->domain.place,
                "the box of %s has the tilt %g, and that of an earlier entry %g; choose with 'tilt'",
                box.source.text, own, *tilt);
        *tilt = own;
    }
    return true;
}

static bool warn_of_dropped_cell(const Scene *scene, Communicator *comm, Word source, Error *error) {
    SourceBox box = {.source = source};
    if (!read_earlier_cell(comm, &box, error))
        return false;
    bool is_dropped = !has_edges_of(&scene->domain, &box);
    for (int axis = 0; axis < 3; axis++)
        is_dropped |= edge_part(&box, axis, axis) > 0 && !repeats(&scene->domain, &box, axis);
    if (is_dropped && comm->rank == 0)
        fprintf(stderr,
                "%s: warning: the cell of %s ended with the edges %g, %g and %g, and this domain is "
                "another, so "
                "the sample will loosen or be crushed; to keep the cell and the contacts, give 'from' at the "
                "top of "
                "the scene\n",
                scene->path, source.text, edge_part(&box, 0, 0), edge_part(&box, 1, 1),
                edge_part(&box, 2, 2));
    return true;
}

bool inputs_set_tilt(const Inputs *inputs, Scene *scene, Communicator *comm, CellState *cell, Error *error) {
    const DomainSettings *domain = &scene->domain;
    double tilt = domain->tilt ? *domain->tilt : 0;
    if (domain->periodic && !domain->tilt && !tilt_of_inputs(scene, comm, inputs, &tilt, error))
        return false;
    for (size_t i = 0; i < scene->particles.count; i++)
        if (scene->particles.at[i].source == PARTICLES_FROM_RUN &&
            !warn_of_dropped_cell(scene, comm, scene->particles.at[i].file.path, error))
            return false;
    if (tilt != 0)
        cell->length[CELL_SHEAR] = remainder(tilt, cell->length[domain->shear_axes[0]]);
    return true;
}
