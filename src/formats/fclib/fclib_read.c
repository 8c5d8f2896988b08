/* Reads FCLIB files. Nothing in one is trusted before it has been checked. */
#include "formats/fclib/fclib.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"

enum { COMPRESSED_COLUMNS = -1, COMPRESSED_ROWS = -2 };
enum { ANY_LENGTH = -1, MOST_NUMBERS = 500000000, WINDOW_NUMBERS = 65536 };

typedef struct Reader {
    Store store;
    const char *group;
    Arena *arena;
    Error *error;
} Reader;

typedef struct Numbers {
    double *at;
    int64_t count;
} Numbers;

#define malformed(reader, ...) refuse((reader)->error, ((Place){(reader)->store.path, 0}), __VA_ARGS__)

static bool check_length(Reader *reader, const char *path, hid_t dataset, int64_t length, int64_t wanted) {
    if (length < 0)
        return malformed(reader, "%s is missing; an FCLIB problem needs it", path);
    if (wanted != ANY_LENGTH && length != wanted)
        return malformed(reader, "%s has %" PRId64 " numbers; it must have %" PRId64, path, length, wanted);
    if (length > MOST_NUMBERS)
        return malformed(reader, "%s is too large: it has %" PRId64 " numbers, and may have %d", path, length,
                         MOST_NUMBERS);
    return store_holds(&reader->store, dataset) ||
           malformed(reader, "%s claims %" PRId64 " numbers, but the file does not hold them; write it again",
                     path, length);
}

/* A dataset of any shape and any type of number, seen through a window that moves forward. Doubles hold every
 * index that FCLIB's 32 bits allow. */
typedef struct Stream {
    const char *path;
    hid_t dataset;
    int64_t count, window, first; /* numbers: in all, in the window, and before it */
    double *at;
} Stream;

/* A compressed chunk is unpacked for each window that meets it, so a window is no shorter than one. */
static int64_t window_length(hid_t dataset, hid_t space, int64_t count) {
    if (H5Sget_simple_extent_ndims(space) != 1)
        return count;
    hid_t properties = H5Dget_create_plist(dataset);
    hsize_t length = WINDOW_NUMBERS, chunk = 0;
    if (H5Pget_layout(properties) == H5D_CHUNKED && H5Pget_chunk(properties, 1, &chunk) == 1 &&
        chunk > length)
        length = chunk;
    H5Pclose(properties);
    return length < (hsize_t)count ? (int64_t)length : count;
}

static bool fill_window(Reader *reader, Stream *stream, int64_t first) {
    stream->first = first;
    hid_t in_file = H5S_ALL, in_memory = H5S_ALL;
    bool partial = stream->window < stream->count;
    if (partial) {
        hsize_t start = (hsize_t)first, left = (hsize_t)(stream->count - first),
                length = left < (hsize_t)stream->window ? left : (hsize_t)stream->window;
        in_file = H5Dget_space(stream->dataset);
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start, NULL, &length, NULL);
        in_memory = H5Screate_simple(1, &length, NULL);
    }
    bool read = H5Dread(stream->dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, stream->at) >= 0;
    if (partial) {
        H5Sclose(in_file);
        H5Sclose(in_memory);
    }
    return read || malformed(reader, "%s holds no numbers; an FCLIB problem needs them", stream->path);
}

/* Close its dataset whether or not this succeeds. */
static bool open_stream(Reader *reader, const char *name, int64_t count, bool whole, Stream *stream) {
    stream->path = text_format(reader->arena, "%s/%s", reader->group, name);
    stream->dataset = H5Dopen2(reader->store.file, stream->path, H5P_DEFAULT);
    hid_t space = H5Dget_space(stream->dataset);
    stream->count = H5Sget_simple_extent_npoints(space);
    bool fits = check_length(reader, stream->path, stream->dataset, stream->count, count);
    stream->window = !fits ? 0 : whole ? stream->count : window_length(stream->dataset, space, stream->count);
    stream->at = arena_zeroed(reader->arena, (size_t)stream->window + 1, sizeof(double));
    H5Sclose(space);
    return fits && fill_window(reader, stream, 0);
}

static inline bool stream_number(Reader *reader, Stream *stream, int64_t index, double *number) {
    if (index >= stream->first + stream->window && !fill_window(reader, stream, index))
        return false;
    *number = stream->at[index - stream->first];
    return true;
}

static bool read_numbers(Reader *reader, const char *name, int64_t count, Numbers *numbers) {
    Stream stream;
    bool read = open_stream(reader, name, count, true, &stream);
    H5Dclose(stream.dataset);
    *numbers = (Numbers){stream.at, stream.count};
    return read;
}

static bool is_whole(double number, double low, double high) {
    return number >= low && number <= high && number == (double)(int64_t)number;
}

static bool read_whole(Reader *reader, const char *name, int32_t least, int32_t *value) {
    Numbers numbers;
    if (!read_numbers(reader, name, 1, &numbers))
        return false;
    if (!is_whole(numbers.at[0], least, INT32_MAX - 1))
        return malformed(reader, "%s/%s must be one whole number, %d or more", reader->group, name,
                         (int)least);
    *value = (int32_t)numbers.at[0];
    return true;
}

static bool read_vector(Reader *reader, const char *name, int64_t count, Numbers *numbers) {
    if (!read_numbers(reader, name, count, numbers))
        return false;
    for (int64_t i = 0; i < numbers->count; i++)
        if (!isfinite(numbers->at[i]))
            return malformed(reader, "%s/%s has %g at %" PRId64 "; it must be finite", reader->group, name,
                             numbers->at[i], i);
    return true;
}

typedef struct Storage {
    const char *name;
    int32_t kind; /* a count of triplets, or one of the compressed kinds */
    bool transposes;
    int32_t rows, columns; /* as the file has it */
    Stream p, i, x;
} Storage;

/* Entry `k` lies in the row or column `line`, and `i` has its other index. */
static bool take_entry(Reader *reader, Storage *storage, int64_t k, double line, Sparse *matrix) {
    double across = 0, value = 0;
    if (!stream_number(reader, &storage->i, k, &across) || !stream_number(reader, &storage->x, k, &value))
        return false;
    bool by_rows = storage->kind == COMPRESSED_ROWS;
    double row = by_rows ? line : across, column = by_rows ? across : line;
    if (!is_whole(row, 0, storage->rows - 1) || !is_whole(column, 0, storage->columns - 1) ||
        !isfinite(value))
        return malformed(reader,
                         "entry %" PRId64
                         " of %s is %g at (%g, %g); it must be finite, and within %d rows and %d columns",
                         k, storage->name, value, row, column, (int)storage->rows, (int)storage->columns);
    if (value != 0)
        *array_push(&matrix->entries) = storage->transposes ? (Entry){(int32_t)column, (int32_t)row, value}
                                                            : (Entry){(int32_t)row, (int32_t)column, value};
    return true;
}

/* In the files that exist, `p` holds a triplet's column, although FCLIB's header says its row. */
static bool take_triplets(Reader *reader, Storage *storage, Sparse *matrix) {
    if (storage->kind > storage->p.count || storage->kind > storage->i.count ||
        storage->kind > storage->x.count)
        return malformed(reader, "%s/nz is %d, but its p, i and x do not all have so many", storage->name,
                         (int)storage->kind);
    double column = 0;
    for (int64_t k = 0; k < storage->kind; k++)
        if (!stream_number(reader, &storage->p, k, &column) ||
            !take_entry(reader, storage, k, column, matrix))
            return false;
    return true;
}

static bool take_compressed(Reader *reader, Storage *storage, Sparse *matrix) {
    int32_t lines = storage->kind == COMPRESSED_ROWS ? storage->rows : storage->columns;
    double stored = fmin((double)storage->i.count, (double)storage->x.count);
    const double *p = storage->p.at;
    for (int32_t line = 0; line < lines; line++) {
        if (storage->p.count <= lines || p[0] != 0 || !is_whole(p[line + 1], p[line], stored))
            return malformed(reader, "%s/p must have %d offsets that rise from 0 to at most %g",
                             storage->name, (int)lines + 1, stored);
        for (int64_t k = (int64_t)p[line]; k < (int64_t)p[line + 1]; k++)
            if (!take_entry(reader, storage, k, line, matrix))
                return false;
    }
    return true;
}

/* `matrix` comes with the size that the vectors imply. It gets the file's matrix, or the transpose. */
static bool read_matrix(const Reader *parent, const char *name, bool transposes, Sparse *matrix) {
    Arena arena = {0};
    Reader reader = {parent->store, text_format(&arena, "%s/%s", parent->group, name), &arena, parent->error};
    Storage storage = {.name = reader.group,
                       .transposes = transposes,
                       .rows = transposes ? matrix->columns : matrix->rows,
                       .columns = transposes ? matrix->rows : matrix->columns};
    int32_t rows = 0, columns = 0;
    bool read = read_whole(&reader, "m", 0, &rows) && read_whole(&reader, "n", 0, &columns) &&
                read_whole(&reader, "nz", COMPRESSED_ROWS, &storage.kind) &&
                open_stream(&reader, "p", ANY_LENGTH, storage.kind < 0, &storage.p) &&
                open_stream(&reader, "i", ANY_LENGTH, false, &storage.i) &&
                open_stream(&reader, "x", ANY_LENGTH, false, &storage.x);
    if (read && (rows != storage.rows || columns != storage.columns))
        read = malformed(&reader, "%s is %d by %d; for these vectors it must be %d by %d", storage.name,
                         (int)rows, (int)columns, (int)storage.rows, (int)storage.columns);
    if (read)
        array_reserve(&matrix->entries, (size_t)storage.x.count);
    read = read && (storage.kind >= 0 ? take_triplets : take_compressed)(&reader, &storage, matrix);
    const Stream *streams[] = {&storage.p, &storage.i, &storage.x};
    for (size_t i = 0; i < COUNT_OF(streams) && streams[i]->path; i++)
        H5Dclose(streams[i]->dataset);
    arena_free(&arena);
    sparse_compress(matrix);
    return read;
}

static bool read_global(Reader *reader, StoredProblem *problem) {
    if (store_has(&reader->store, "fclib_global/G"))
        return malformed(reader, "this problem has bilateral constraints (G), which Talus does not read");
    Numbers momentum;
    if (!read_vector(reader, "vectors/f", ANY_LENGTH, &momentum))
        return false;
    problem->momentum = momentum.at;
    problem->freedoms = (int32_t)momentum.count;
    Sparse mass = {.rows = problem->freedoms, .columns = problem->freedoms};
    problem->contact_rows = (Sparse){.rows = 3 * problem->contacts, .columns = problem->freedoms};
    bool read = read_matrix(reader, "M", false, &mass) &&
                read_matrix(reader, "H", true, &problem->contact_rows) &&
                stored_problem_finish_global(problem, &mass, (Place){reader->store.path, 0}, reader->error);
    sparse_free(&mass);
    return read;
}

static bool read_local(Reader *reader, StoredProblem *problem) {
    if (store_has(&reader->store, "fclib_local/V"))
        return malformed(reader,
                         "this problem has bilateral constraints (V and R), which Talus does not read");
    problem->contact_rows = (Sparse){.rows = 3 * problem->contacts, .columns = 3 * problem->contacts};
    return read_matrix(reader, "W", false, &problem->contact_rows) &&
           stored_problem_finish_local(problem, (Place){reader->store.path, 0}, reader->error);
}

static bool read_problem(Reader *reader, StoredProblem *problem) {
    problem->global = store_has(&reader->store, "fclib_global");
    reader->group = problem->global ? "fclib_global" : "fclib_local";
    if (!store_has(&reader->store, reader->group))
        return store_has(&reader->store, "fclib_global_rolling") ||
                       store_has(&reader->store, "fclib_local_rolling")
                   ? malformed(reader, "this is a problem with rolling friction, which Talus does not read")
                   : malformed(
                         reader,
                         "there is no FCLIB problem here; it needs a group fclib_local or fclib_global");
    int32_t dimensions = 0;
    if (!read_whole(reader, "spacedim", 0, &dimensions))
        return false;
    if (dimensions != 3)
        return malformed(reader, "this problem is in %s dimensions (spacedim); Talus solves three",
                         dimensions == 2 ? "two" : text_of_number(dimensions).text);
    Numbers friction, offset;
    if (!read_vector(reader, "vectors/mu", ANY_LENGTH, &friction) ||
        !read_vector(reader, problem->global ? "vectors/w" : "vectors/q", 3 * friction.count, &offset))
        return false;
    for (int64_t i = 0; i < friction.count; i++)
        if (friction.at[i] < 0)
            return malformed(reader, "mu is %g for contact %" PRId64 "; it must be 0 or more", friction.at[i],
                             i);
    problem->contacts = (int32_t)friction.count;
    problem->friction = friction.at;
    problem->offset = offset.at;
    return problem->global ? read_global(reader, problem) : read_local(reader, problem);
}

static bool open_reader(Reader *reader, const char *path, Arena *arena, Error *error) {
    int unreadable = access(path, R_OK) != 0 ? errno : 0;
    *reader = (Reader){store_open(path, STORE_READ, NULL), "solution", arena, error};
    return !reader->store.failed ||
           malformed(reader, "cannot read it: %s; give an FCLIB file",
                     unreadable ? strerror(unreadable) : "it is not HDF5, or is damaged");
}

bool fclib_read(StoredProblem *problem, const char *path, Error *error) {
    *problem = (StoredProblem){0};
    Reader reader;
    bool read = open_reader(&reader, path, &problem->arena, error) && read_problem(&reader, problem);
    store_close(&reader.store);
    return read;
}

bool fclib_read_velocities(const char *path, int32_t contacts, double *velocities, Error *error) {
    Arena arena = {0};
    Reader reader;
    Numbers numbers;
    bool read = open_reader(&reader, path, &arena, error) &&
                read_vector(&reader, "u", 3 * (int64_t)contacts, &numbers);
    if (read)
        memcpy(velocities, numbers.at, (size_t)numbers.count * sizeof(double));
    store_close(&reader.store);
    arena_free(&arena);
    return read;
}
