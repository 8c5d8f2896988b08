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
    *crew = (Crew){0};
    open_split(&crew->members, node, (int)(device % INT32_MAX));
    open_split(&crew->leaders, all->mpi, crew_is_led_here(crew) ? 0 : MPI_UNDEFINED);
    int standing[] = {crew->leaders.rank, crew->leaders.size};
    comm_share(&crew->members, standing, sizeof standing);
    crew->number = standing[0];
    crew->count = standing[1];
}

void crew_disband(Crew *crew) {
    commons_free(&crew->commons);
    if (crew_is_led_here(crew))
        comm_close(&crew->leaders);
    comm_close(&crew->members);
}
