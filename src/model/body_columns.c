#include "model/body_columns.h"

/* The types that an added column may have. They fill whole words, which is how bodies are sent and hashed. */
#define COLUMN_OF_double(name) {#name, REAL, 1, offsetof(Body, name)}, #name
#define COLUMN_OF_int64_t(name) {#name, INT64, 1, offsetof(Body, name)}, #name
#define COLUMN_OF_Vec3(name) {#name, REAL, 3, offsetof(Body, name)}, #name "_x," #name "_y," #name "_z"
#define ADDED(Type, name) {COLUMN_OF_##Type(name), &name##_column},

const BodyColumn body_columns[] = {
    {{"id", INT64, 1, offsetof(Body, id)}, "id", NULL},
    {{"entry", INT32, 1, offsetof(Body, entry)}, NULL, NULL},
    {{"position", REAL, 3, offsetof(Body, position)}, "x,y,z", NULL},
    {{"radius", REAL, 1, offsetof(Body, radius)}, "radius", NULL},
    {{"mass", REAL, 1, offsetof(Body, mass)}, "mass", NULL},
    {{"velocity", REAL, 3, offsetof(Body, velocity.linear)}, "vx,vy,vz", NULL},
    {{"angular_velocity", REAL, 3, offsetof(Body, velocity.angular)}, "wx,wy,wz", NULL},
    {{"orientation", REAL, 4, offsetof(Body, orientation)}, "qw,qx,qy,qz", NULL},
    {{"jolt", REAL, 1, offsetof(Body, jolt)}, NULL, NULL},
    ADDED_COLUMNS(ADDED)};

Body body_with_defaults(Body body) {
#define SET_DEFAULT(Type, name) body.name = name##_column.initial.name;
    ADDED_COLUMNS(SET_DEFAULT)
    return body;
}

ColumnSet body_columns_used(const struct Scene *scene) {
    ColumnSet used = 0;
    for (int c = 0; c < BODY_COLUMNS; c++) {
        const ColumnRule *rule = body_columns[c].rule;
        used |= (ColumnSet)(!rule || !rule->is_used || (scene && rule->is_used(scene))) << c;
    }
    return used;
}

void body_columns_update(Body *bodies, size_t count, const struct Scene *scene, const struct Step *step) {
    ColumnSet used = body_columns_used(scene);
    for (int c = BASIC_COLUMNS; c < BODY_COLUMNS; c++) {
        const ColumnRule *rule = body_columns[c].rule;
        if (!rule->update || !(used >> c & 1))
            continue;
        for (size_t i = 0; i < count; i++)
            rule->update(&bodies[i], step);
    }
}

uint64_t body_basic_hash(const Body *body) {
    uint64_t hash = hash_word(hash_word(0, (uint64_t)body->id), (uint64_t)body->entry);
    hash = hash_words(hash, &body->position, 3);
    hash = hash_words(hash, &body->orientation, 4);
    hash = hash_words(hash, &body->velocity, 6);
    return hash_words(hash, (double[]){body->radius, body->mass, body->jolt}, 3);
}

uint64_t body_hash(const Body *body) {
    uint64_t hash = body_basic_hash(body);
    for (int c = BASIC_COLUMNS; c < BODY_COLUMNS; c++) {
        Column column = body_columns[c].column;
        const char *value = (const char *)body + column.offset,
                   *initial = (const char *)&body_columns[c].rule->initial;
        if (memcmp(value, initial + column.offset, column.width * sizeof(double)) != 0)
            hash = hash_words(hash_text(hash, column.name), value, column.width);
    }
    return hash;
}
