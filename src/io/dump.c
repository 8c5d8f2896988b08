#include "io/dump.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "io/checkpoint.h"
#include "io/frames.h"

enum { ROWS_AT_ONCE = 16384 };

#define PARTICLE_HEADER "id,x,y,z,radius,mass,vx,vy,vz,wx,wy,wz,qw,qx,qy,qz,group,material\n"

static size_t next_rows(int64_t first, int64_t end) {
    return (size_t)(end - first < ROWS_AT_ONCE ? end - first : ROWS_AT_ONCE);
}

static void print_particles(FILE *out, const Body *bodies, size_t count, const EntryNames *entries) {
    for (const Body *body = bodies; body < bodies + count; body++) {
        if (body->entry < entries->named || (size_t)body->entry >= entries->count)
            continue;
        Vec3 x = body->position, v = body->velocity.linear, w = body->velocity.angular;
        Quat q = body->orientation;
        double numbers[] = {x.x, x.y, x.z, body->radius, body->mass, v.x, v.y, v.z,
                            w.x, w.y, w.z, q.w,          q.x,        q.y, q.z};
        fprintf(out, "%" PRId64 ",", body->id);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            fprintf(out, "%.17g,", numbers[i]);
        text_write_csv(out, entries->names[body->entry]);
        fputc(',', out);
        text_write_csv(out, entries->materials[body->entry]);
        fputc('\n', out);
    }
}

/* Both read a whole table, print it if there is an `out`, and confirm its checksum. */
static bool pass_over_bodies(Checkpoint *checkpoint, FILE *out, Error *error) {
    Body *bodies = arena_zeroed(&checkpoint->arena, ROWS_AT_ONCE, sizeof(Body));
    uint64_t sum = 0;
    for (int64_t first = 0, end = checkpoint->header.bodies; first < end; first += ROWS_AT_ONCE) {
        sum += checkpoint_read_bodies(checkpoint, first, next_rows(first, end), bodies);
        if (out)
            print_particles(out, bodies, next_rows(first, end), &checkpoint->entries);
    }
    return checkpoint_confirm(checkpoint, sum, checkpoint->header.body_sum, error);
}

typedef struct Whereabouts {
    int64_t id;
    Vec3 position;
} Whereabouts;

static const Whereabouts *read_places(Checkpoint *checkpoint) {
    Whereabouts *places =
        arena_zeroed(&checkpoint->arena, (size_t)checkpoint->header.bodies + 1, sizeof(Whereabouts));
    Body *bodies = arena_zeroed(&checkpoint->arena, ROWS_AT_ONCE, sizeof(Body));
    for (int64_t first = 0, end = checkpoint->header.bodies; first < end; first += ROWS_AT_ONCE) {
        checkpoint_read_bodies(checkpoint, first, next_rows(first, end), bodies);
        for (size_t i = 0; i < next_rows(first, end); i++)
            places[(size_t)first + i] = (Whereabouts){bodies[i].id, bodies[i].position};
    }
    return places;
}

static int compare_ids(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static Vec3 place_of(const Checkpoint *checkpoint, const Whereabouts *places, int64_t id) {
    return places[count_before(&id, places, (size_t)checkpoint->header.bodies, sizeof *places, compare_ids)]
        .position;
}

static bool pass_over_loads(Checkpoint *checkpoint, FILE *out, Error *error) {
    const Whereabouts *places = out ? read_places(checkpoint) : NULL;
    Load *loads = arena_zeroed(&checkpoint->arena, ROWS_AT_ONCE, sizeof(Load));
    uint64_t sum = 0;
    for (int64_t first = 0, end = checkpoint->header.loads; first < end; first += ROWS_AT_ONCE) {
        sum += checkpoint_read_loads(checkpoint, first, next_rows(first, end), loads);
        for (const Load *load = loads; out && load < loads + next_rows(first, end); load++) {
            if (load->feature < 0)
                continue;
            Vec3 force = vec3_scale(1 / checkpoint->header.time_step, load->impulse),
                 a = place_of(checkpoint, places, load->host), b = place_of(checkpoint, places, load->guest);
            fprintf(out, "%" PRId64 ",%" PRId64 ",%d,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g,%.17g\n",
                    load->host, load->guest, (int)load->feature, force.x, force.y, force.z, a.x, a.y, a.z,
                    b.x, b.y, b.z);
        }
    }
    return checkpoint_confirm(checkpoint, sum, checkpoint->header.load_sum, error);
}

/* Nothing is printed from a damaged file, because a script may not look at the exit status. */
static bool dump_table(const char *path, const char *header, bool (*pass)(Checkpoint *, FILE *, Error *),
                       FILE *out, Error *error) {
    Checkpoint checkpoint;
    bool sound = checkpoint_open(&checkpoint, path, error) && pass_over_bodies(&checkpoint, NULL, error) &&
                 pass_over_loads(&checkpoint, NULL, error);
    if (sound) {
        fputs(header, out);
        sound = pass(&checkpoint, out, error);
    }
    checkpoint_close(&checkpoint);
    return sound;
}

bool dump_last_particles(const char *checkpoint_path, FILE *out, Error *error) {
    return dump_table(checkpoint_path, PARTICLE_HEADER, pass_over_bodies, out, error);
}

bool dump_last_contacts(const char *checkpoint_path, FILE *out, Error *error) {
    return dump_table(checkpoint_path, "a,b,feature,fx,fy,fz,ax,ay,az,bx,by,bz\n", pass_over_loads, out,
                      error);
}

static bool print_frame(Store *store, int64_t format, int64_t number, FILE *out, Error *error) {
    Arena arena = {0};
    EntryNames entries = entry_names_read(store, &arena);
    FrameIndex frame = frames_read_index(store, number);
    FramePoint *points = arena_zeroed(&arena, ROWS_AT_ONCE, sizeof(FramePoint));
    fputs(PARTICLE_HEADER, out);
    int64_t end = frame.first_point + frame.points;
    for (int64_t first = frame.first_point; first < end && !store->failed; first += ROWS_AT_ONCE) {
        frames_read_points(store, format, first, next_rows(first, end), points);
        for (FramePoint *point = points; point < points + next_rows(first, end) && !store->failed; point++) {
            point->body.radius = point->enclosing;
            print_particles(out, &point->body, point->enclosing > 0, &entries);
        }
    }
    arena_free(&arena);
    return !store->failed ||
           refuse(error, ((Place){store->path, 0}), "this frame is damaged; try an earlier one");
}

bool dump_frame(const char *frames_path, int64_t number, FILE *out, Error *error) {
    Place place = {frames_path, 0};
    if (access(frames_path, R_OK) != 0)
        return refuse(error, place,
                      "there are no frames to read; a run writes them if output.every is above 0");
    Store store = store_open(frames_path, STORE_READ, NULL);
    int64_t format = 0, count = 0;
    bool done = frames_count(&store, &format, &count, error) &&
                (number < count ||
                 refuse(error, place, "there is no frame %" PRId64 "; there are %" PRId64 ", numbered from 0",
                        number, count)) &&
                print_frame(&store, format, number, out, error);
    store_close(&store);
    return done;
}
