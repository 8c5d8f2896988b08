/* The members of a body as one table, which checkpoints, frames and dumps walk. Migration and ghosts need
   none, because they copy whole bodies. */
#pragma once

#include "base/column.h"
#include "model/body.h"

struct Scene;
struct Step;

/* What the file of one of the ADDED_COLUMNS defines. */
typedef struct ColumnRule {
    const char *meaning;
    Body initial; /* its own member is the value of a new body, and of one from a file without the column */
    void (*update)(Body *body, const struct Step *step); /* optional; for each body, once it has moved */
    bool (*is_used)(
        const struct Scene *scene); /* optional; a column that is not is left alone, and out of frames */
} ColumnRule;

#define DECLARE_RULE(Type, name) extern const ColumnRule name##_column;
ADDED_COLUMNS(DECLARE_RULE)

typedef struct BodyColumn {
    Column column;
    const char *headings;   /* in `talus dump`; null to leave it out */
    const ColumnRule *rule; /* null for the basic columns, which come first and are in every checkpoint */
} BodyColumn;

#define NUMBER_COLUMN(Type, name) ADDED_COLUMN_##name,
enum { BASIC_COLUMNS = 9, LAST_BASIC_COLUMN = BASIC_COLUMNS - 1, ADDED_COLUMNS(NUMBER_COLUMN) BODY_COLUMNS };

extern const BodyColumn body_columns[BODY_COLUMNS];

/* A bit for each column. */
typedef uint32_t ColumnSet;

/* Those that the scene uses; without one, those that every scene does. */
ColumnSet body_columns_used(const struct Scene *scene);

/* Every new body passes through this. */
Body body_with_defaults(Body body);

void body_columns_update(Body *bodies, size_t count, const struct Scene *scene, const struct Step *step);

/* An added column counts only where it has left its default, so a scene without it keeps its hash. */
uint64_t body_hash(const Body *body);
uint64_t body_basic_hash(const Body *body);
