/* The whole state, in a file that does not depend on the partition. docs/files.md describes the format. */
#pragma once

#include "model/body_columns.h"
#include "model/step.h"
#include "output/entry_names.h"
#include "parallel/domain.h"

enum { CHECKPOINT_FORMAT = 3 };

/* The last is the bodies' Sleep, which no other file has. */
enum { BODY_DATASETS = BODY_COLUMNS + 1 };

typedef struct CheckpointHeader {
    Progress progress;
    double time, time_step, grain_radius;
    int64_t bodies, contacts;
    uint64_t body_sum, contact_sum;
    int64_t joints;
    uint64_t joint_sum, ledger_sum;
} CheckpointHeader;

uint64_t checkpoint_header_sum(int64_t format, const CheckpointHeader *header, const char *scene_text,
                               uint64_t entries_hash);

/* Where the parts are that a checkpoint holds. */
typedef struct SavedParts {
    const Scene *scene;
    Progress *progress;
    Domain *domain;
    JointState *joints;
    Ledger *ledger;
} SavedParts;

/* Collective. Writes beside `path`, and renames when all is on the disk. */
bool checkpoint_write(const char *folder, const char *path, SavedParts parts, Error *error);

/* A checkpoint is read by each rank for itself, so that damage cannot leave some ranks waiting. */
typedef struct Checkpoint {
    Store store;
    int64_t format;
    CheckpointHeader header;
    const char *scene_text;
    EntryNames entries;
    Column datasets[BODY_DATASETS]; /* those of the bodies that the file has */
    int dataset_count;
    Arena arena;
} Checkpoint;

/* Checks the format and the header. Close it whether or not this succeeds. */
bool checkpoint_open(Checkpoint *checkpoint, const char *path, Error *error);
void checkpoint_close(Checkpoint *checkpoint);

/* Read rows, and return their part of the table's checksum. */
uint64_t checkpoint_read_bodies(Checkpoint *checkpoint, int64_t first, size_t count, Body *bodies);
uint64_t checkpoint_read_contacts(Checkpoint *checkpoint, int64_t first, size_t count, CachedContact *cache);

/* Reads all of them, and confirms their checksum. */
bool checkpoint_read_joints(Checkpoint *checkpoint, JointState *joints, size_t count, Error *error);
bool checkpoint_read_ledger(Checkpoint *checkpoint, Ledger *ledger, Error *error);

size_t checkpoint_ledger_words(Checkpoint *checkpoint);
size_t checkpoint_kept_words(Checkpoint *checkpoint);

/* The first part of the ledger, for a reader that has no scene to size the rest by. */
CellState checkpoint_read_cell(Checkpoint *checkpoint);

typedef enum CheckpointTable { TABLE_OF_BODIES, TABLE_OF_CONTACTS } CheckpointTable;
typedef void RowVisitor(void *context, const void *row);

/* Both read in little memory, and confirm the checksums. With a communicator they are collective, and each
   rank reads its share of the rows. The visitor may be null. */
bool checkpoint_visit(Checkpoint *checkpoint, CheckpointTable table, Communicator *comm, RowVisitor *visit,
                      void *context, Error *error);
bool checkpoint_confirm_tables(Checkpoint *checkpoint, Communicator *comm, Error *error);

/* Collective. Append this rank's share of a table, and confirm the whole. */
bool checkpoint_share_bodies(Checkpoint *checkpoint, Communicator *comm, Bodies *bodies, Error *error);
bool checkpoint_share_contacts(Checkpoint *checkpoint, Communicator *comm, ContactCache *cache, Error *error);
