#include "io/particle_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <zlib.h>

enum { LINES_ABOVE_HEADER = 50 };

typedef struct Lines {
    FILE *stream;
    char *text;
    size_t capacity;
    int64_t length, offset; /* of this line, and of the next */
} Lines;

static bool lines_next(Lines *lines, int64_t end_byte) {
    if (!lines->stream || lines->offset >= end_byte)
        return false;
    lines->length = getline(&lines->text, &lines->capacity, lines->stream);
    lines->offset += lines->length;
    return lines->length > 0;
}

static Lines lines_open(Word path, int64_t offset, int64_t *size, Error *error) {
    Lines lines = {.stream = fopen(path.text, "rb"), .offset = offset};
    struct stat status = {0};
    if (!lines.stream || fstat(fileno(lines.stream), &status) != 0 ||
        fseeko(lines.stream, offset, SEEK_SET) != 0)
        (void)refuse(error, path.place, "cannot read %s: %s; paths are relative to the scene file", path.text,
                     strerror(errno));
    else if (!S_ISREG(status.st_mode))
        (void)refuse(error, path.place, "%s is not a file; to start from a run's directory, use 'from'",
                     path.text);
    *size = status.st_size;
    return lines;
}

static void lines_close(Lines *lines, Word path, Error *error) {
    if (lines->stream && ferror(lines->stream))
        (void)refuse(error, path.place, "cannot read all of %s; check the file system", path.text);
    if (lines->stream)
        fclose(lines->stream);
    free(lines->text);
}

/* The CRC-32 of a run of bytes. */
typedef struct Checksum {
    int64_t value, bytes;
} Checksum;

static void checksum_add(Checksum *sum, const Lines *lines) {
    sum->value = (int64_t)crc32_z((uLong)sum->value, (const Bytef *)lines->text, (size_t)lines->length);
    sum->bytes += lines->length;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
static void join_checksums(void *in, void *in_out, int *count, MPI_Datatype *type) {
    (void)count, (void)type;
    const Checksum *front = in;
    Checksum *back = in_out;
    back->value = (int64_t)crc32_combine((uLong)front->value, (uLong)back->value, back->bytes);
    back->bytes += front->bytes;
}

/* Returns the number of lines up to and including the header. */
static int64_t find_header(ParticleFile *file, Lines *lines, Checksum *sum, Error *error) {
    for (long line = 1; line <= LINES_ABOVE_HEADER && lines_next(lines, INT64_MAX); line++) {
        checksum_add(sum, lines);
        if (particle_line_is_header(lines->text)) {
            particle_header_read(&file->header, lines->text, file->radius, (Place){file->path.text, line},
                                 error);
            return line;
        }
    }
    (void)refuse(error, ((Place){file->path.text, 1}),
                 "there is no header; a particle file is UTF-8 text that begins like x,y,z,radius");
    return 0;
}

static void move_to_share(ParticleFile *file, Lines *lines, const Team *team, int64_t size) {
    int64_t start = lines->offset;
    file->end_byte = start + team_part_start(team, size - start, team->rank + 1);
    /* Finish the line that the byte before the share belongs to. */
    lines->offset = start + team_part_start(team, size - start, team->rank) - 1;
    fseeko(lines->stream, lines->offset, SEEK_SET);
    lines_next(lines, INT64_MAX);
    file->first_byte = lines->offset;
}

bool particle_file_survey(ParticleFile *file, Team *team, Word path, double radius, Error *error) {
    *file = (ParticleFile){.path = path, .radius = radius};
    int64_t size = 0, own_lines = 0, own_rows = 0;
    Checksum sum = {0};
    Lines lines = lines_open(path, 0, &size, error);
    int64_t header_lines = error->status == TALUS_OK ? find_header(file, &lines, &sum, error) : 0;
    if (team->rank > 0)
        sum = (Checksum){0};
    if (error->status == TALUS_OK)
        move_to_share(file, &lines, team, size);
    for (; lines_next(&lines, file->end_byte); own_lines++) {
        checksum_add(&sum, &lines);
        own_rows += !particle_line_is_empty(lines.text);
    }
    lines_close(&lines, path, error);
    if (!team_agree(team, error))
        return false;
    file->first_line = header_lines + team_sum_before(team, own_lines) + 1;
    file->first_row = team_sum_before(team, own_rows);
    file->rows = team_sum(team, own_rows);

    MPI_Op join = MPI_OP_NULL;
    MPI_Op_create(join_checksums, 0, &join);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, team_record_type(team, sizeof sum), join, team->comm);
    MPI_Op_free(&join);
    snprintf(file->hash, sizeof file->hash, "crc32:%08lx", (unsigned long)sum.value);
    return true;
}

bool particle_file_read(const ParticleFile *file, Team *team, double density, Bodies *bodies, Error *error) {
    int64_t size = 0, row = file->first_row;
    Lines lines = lines_open(file->path, file->first_byte, &size, error);
    for (long line = file->first_line; error->status == TALUS_OK && lines_next(&lines, file->end_byte);
         line++) {
        if (particle_line_is_empty(lines.text))
            continue;
        Body body = {.id = row++};
        if (particle_row_read(&file->header, lines.text, density, (Place){file->path.text, line}, &body,
                              error))
            *array_push(bodies) = body;
    }
    lines_close(&lines, file->path, error);
    return team_agree(team, error);
}
