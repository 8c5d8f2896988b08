#include "device/crew.h"

static void open_split(Communicator *comm, MPI_Comm whole, int colour) {
    MPI_Comm split = MPI_COMM_NULL;
    MPI_Comm_split(whole, colour, 0, &split);
    if (split == MPI_COMM_NULL)
        return;
    comm_open(comm, split);
    MPI_Comm_free(&split);
}

void crew_form(Crew *crew, const Communicator *all, MPI_Comm node, uint64_t device) {
    *crew = (Crew){.window = MPI_WIN_NULL};
    open_split(&crew->members, node, (int)(device % INT32_MAX));
    open_split(&crew->leaders, all->mpi, crew_is_led_here(crew) ? 0 : MPI_UNDEFINED);
    int standing[] = {crew->leaders.rank, crew->leaders.size};
    comm_share(&crew->members, standing, sizeof standing);
    crew->number = standing[0];
    crew->count = standing[1];
}

static void free_commons(Crew *crew) {
    if (crew->window != MPI_WIN_NULL)
        MPI_Win_free(&crew->window);
}

void crew_disband(Crew *crew) {
    free_commons(crew);
    if (crew_is_led_here(crew))
        comm_close(&crew->leaders);
    comm_close(&crew->members);
}

/* The others may be waiting inside MPI for the rank that fails, so that cannot be agreed on. */
static void allocate_window(Crew *crew, uint64_t bytes) {
    MPI_Comm members = crew->members.mpi;
    void *own = NULL;
    MPI_Comm_set_errhandler(members, MPI_ERRORS_RETURN);
    int status = MPI_Win_allocate_shared(crew_is_led_here(crew) ? (MPI_Aint)bytes : 0, 1, MPI_INFO_NULL,
                                         members, &own, &crew->window);
    MPI_Comm_set_errhandler(members, MPI_ERRORS_ARE_FATAL);
    if (status == MPI_SUCCESS)
        return;
    Error error = {0};
    (void)fail(&error, "talus",
               "the %d ranks that share a device cannot get %.3g GB of shared memory; make room in /dev/shm "
               "or give each device one rank, and resume from the last checkpoint",
               crew->members.size, 1e-9 * (double)bytes);
    comm_abort(&crew->members, &error);
}

enum { PAGE = 4096 };

void crew_resize_commons(Crew *crew, uint64_t bytes) {
    free_commons(crew);
    allocate_window(crew, bytes + PAGE);
    MPI_Aint size = 0;
    int unit = 1;
    char *start = NULL;
    MPI_Win_shared_query(crew->window, 0, &size, &unit, &start);
    /* Each member has it at another address, but at the same place within a page. */
    crew->commons = start + (PAGE - (uintptr_t)start % PAGE) % PAGE;
    crew->commons_size = bytes;
    crew_meet(crew);
}

void crew_meet(Crew *crew) {
    MPI_Win_fence(0, crew->window);
    /* A fence need not wait for the ranks that have no calls to complete. */
    MPI_Barrier(crew->members.mpi);
}
