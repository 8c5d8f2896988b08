#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS.
#include "device/commons.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of the shared object, and the `errno` of making it. */
typedef struct Invitation {
    char name[64];
    int failure;
} Invitation;

/* It takes all its pages now, since a lack of one later would be a bus error. */
static Invitation create_object(uint64_t bytes) {
    Invitation made = {0};
    snprintf(made.name, sizeof made.name, "/talus-%ld-%08x", (long)getpid(), g_random_int());
    int object = shm_open(made.name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (object < 0)
        return (Invitation){.failure = errno};
    do
        made.failure = posix_fallocate(object, 0, (off_t)bytes);
    while (made.failure == EINTR);
    close(object);
    return made;
}

/* These three return 0, or an `errno`. */
static int map(Commons *commons, uint64_t bytes, int flags, int object) {
    void *at = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, object, 0);
    if (at == MAP_FAILED)
        return errno;
    *commons = (Commons){at, bytes};
    return 0;
}

static int map_object(Commons *commons, uint64_t bytes, const char *name) {
    int object = shm_open(name, O_RDWR, 0);
    if (object < 0)
        return errno;
    int failure = map(commons, bytes, MAP_SHARED, object);
    close(object);
    return failure;
}

/* The name goes at once, so that the memory ends with the job, however that ends. */
static int map_together(Commons *commons, Communicator *comm, uint64_t bytes) {
    Invitation invitation = comm->rank == 0 ? create_object(bytes) : (Invitation){0};
    comm_share(comm, &invitation, sizeof invitation);
    int failure = invitation.failure ? invitation.failure : map_object(commons, bytes, invitation.name);
    commons_meet(comm);
    if (comm->rank == 0 && invitation.name[0])
        shm_unlink(invitation.name);
    return failure;
}

bool commons_resize(Commons *commons, Communicator *comm, uint64_t bytes, Error *error) {
    commons_free(commons);
    /* The others must have let go too, or the old and the new would both need room. */
    commons_meet(comm);
    bool is_alone = comm->size == 1;
    int failure =
        is_alone ? map(commons, bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1) : map_together(commons, comm, bytes);
    return failure == 0 ||
           fail(error, "talus", "cannot get %.3g GB of memory for what crosses to a device: %s; %s",
                1e-9 * (double)bytes, strerror(failure),
                is_alone ? "use more nodes" : "make room in /dev/shm, or give each device one rank");
}

void commons_meet(Communicator *comm) {
    atomic_thread_fence(memory_order_release);
    MPI_Barrier(comm->mpi);
    atomic_thread_fence(memory_order_acquire);
}

void commons_free(Commons *commons) {
    if (commons->at)
        munmap(commons->at, commons->size);
    *commons = (Commons){0};
}
