/* Opening, closing, failures and attributes. */
#include "io/store.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "io/store_types.h"

/* Nodes of the chunk index hold twice this many. A node that splits is a moment at which a kill does harm. */
enum { CHUNKS_IN_HALF_NODE = 128 };

/* For HDF5's own structures, and for the summary that reports the failure. */
#define SPARE_BYTES 65536.0

hid_t store_check(Store *store, hid_t result) {
    store->failed |= result < 0;
    if (result >= 0 || !store->team)
        return result;
    /* If several ranks fail, the lowest has usually ended the job before the next one speaks. */
    nanosleep(&(struct timespec){.tv_sec = store->team->rank < 10 ? store->team->rank : 10}, NULL);
    Error error = {0};
    (void)fail(&error, store->path,
               "cannot write this file; is the disk or the quota full? The last complete checkpoint is kept");
    team_abort(store->team, &error);
}

Store store_open(const char *path, StoreMode mode, Team *team) {
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    Store store = {.team = team, .path = path};
    Arena arena = {0};
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), creation = H5Pcreate(H5P_FILE_CREATE);
    /* A run's directory has a lock of its own, and readers must not stop a writer. */
    H5Pset_file_locking(access, false, true);
    if (team)
        H5Pset_fapl_mpio(access, team->comm, MPI_INFO_NULL);
    /* ROMIO takes whatever precedes a colon for the name of a file system. */
    const char *name = team && strchr(path, ':') ? text_format(&arena, "ufs:%s", path) : path;
    if (mode == STORE_CREATE_CHECKED)
        H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    else
        H5Pset_istore_k(creation, CHUNKS_IN_HALF_NODE);
    if (mode == STORE_READ || mode == STORE_UPDATE)
        store.file = H5Fopen(name, mode == STORE_READ ? H5F_ACC_RDONLY : H5F_ACC_RDWR, access);
    else
        store.file = H5Fcreate(name, H5F_ACC_TRUNC, creation, access);
    store_check(&store, store.file);
    H5Pclose(access);
    H5Pclose(creation);
    arena_free(&arena);
    return store;
}

void store_flush(Store *store) {
    store_check(store, H5Fflush(store->file, H5F_SCOPE_GLOBAL));
}

static off_t file_length(Store *store) {
    struct stat status = {0};
    store_check(store, stat(store->path, &status));
    return status.st_size;
}

/* HDF5 records the file's new length before it gives the file that length, and will not open one that is
   shorter than recorded. So lengthen it first. HDF5 then cuts it to size, unless it has not grown at all. */
void store_flush_safely(Store *store, double growth) {
    bool leader = store->team->rank == 0;
    MPI_Barrier(store->team->comm);
    off_t length = leader ? file_length(store) : 0, ample = length + (off_t)growth;
    if (leader)
        store_check(store, truncate(store->path, ample));
    store_flush(store);
    if (leader && file_length(store) == ample)
        store_check(store, truncate(store->path, length));
}

void store_close(Store *store) {
    if (store->file > 0)
        store_check(store, H5Fclose(store->file));
    store->file = H5I_INVALID_HID;
}

static void put_attribute(Store *store, const char *group, const char *name, hid_t type, hsize_t count,
                          const void *values) {
    hid_t space = count > 1 ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    hid_t owner = store_check(store, H5Oopen(store->file, group, H5P_DEFAULT));
    hid_t attribute = H5Aexists(owner, name) > 0
                          ? H5Aopen(owner, name, H5P_DEFAULT)
                          : H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    store_check(store, H5Awrite(attribute, type, values));
    store_check(store, H5Aclose(attribute));
    H5Oclose(owner);
    H5Sclose(space);
}

void store_put(Store *store, const char *group, const char *name, Number number, hsize_t count,
               const void *values) {
    put_attribute(store, group, name, number_type(number), count, values);
}

static hid_t string_type(size_t bytes, H5T_cset_t characters) {
    hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, bytes ? bytes : 1);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    H5Tset_cset(type, characters);
    return type;
}

void store_put_word(Store *store, const char *group, const char *name, const char *word) {
    hid_t type = string_type(strlen(word), H5T_CSET_ASCII);
    put_attribute(store, group, name, type, 1, word);
    H5Tclose(type);
}

void store_get(Store *store, const char *group, const char *name, Number number, void *value) {
    hid_t attribute = H5Aopen_by_name(store->file, group, name, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    store_check(store, H5Sget_simple_extent_npoints(space) == 1
                           ? H5Aread(attribute, number_type(number), value)
                           : -1);
    H5Sclose(space);
    H5Aclose(attribute);
}

void store_put_text(Store *store, const char *name, const char *text) {
    hid_t type = string_type(strlen(text), H5T_CSET_UTF8), space = H5Screate(H5S_SCALAR);
    hid_t dataset =
        store_check(store, H5Dcreate2(store->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    if (!store->team || store->team->rank == 0)
        store_check(store, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text));
    store_check(store, H5Dclose(dataset));
    H5Sclose(space);
    H5Tclose(type);
}

char *store_get_text(Store *store, const char *name, Arena *arena) {
    hid_t dataset = H5Dopen2(store->file, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    hid_t space = H5Dget_space(dataset);
    size_t bytes = H5Tget_size(type);
    bool one_string = H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0 &&
                      H5Sget_simple_extent_npoints(space) == 1 && store_holds(store, dataset);
    char *text = arena_zeroed(arena, one_string ? bytes + 1 : 1, 1);
    store_check(store, one_string ? H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, text) : -1);
    H5Sclose(space);
    H5Tclose(type);
    H5Dclose(dataset);
    return text;
}

bool store_check_room(Team *team, const char *folder, const char *path, double bytes, Error *error) {
    struct statvfs disk;
    if (team->rank == 0 && statvfs(folder, &disk) == 0 && disk.f_blocks > 0) {
        double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
        if (free_bytes < bytes + SPARE_BYTES)
            (void)fail(
                error, path,
                "no space is left on the disk: this needs %.3g MB, and %.3g MB are free. The last complete "
                "checkpoint is kept; make room, and use --resume",
                (bytes + SPARE_BYTES) / 1e6, free_bytes / 1e6);
    }
    return team_agree(team, error);
}
