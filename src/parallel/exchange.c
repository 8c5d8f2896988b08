#include "parallel/exchange.h"

#include <assert.h>

enum { EXCHANGE_TAG = 1 };

static Message *message_for(Exchange *exchange, int rank) {
    size_t low =
        count_before(&rank, exchange->messages.at, exchange->messages.count, sizeof(Message), compare_ranks);
    if (low < exchange->messages.count && exchange->messages.at[low].rank == rank)
        return &exchange->messages.at[low];
    size_t later = exchange->messages.count - low;
    (void)array_push(&exchange->messages);
    memmove(&exchange->messages.at[low + 1], &exchange->messages.at[low], later * sizeof(Message));
    exchange->messages.at[low] = (Message){.rank = rank};
    return &exchange->messages.at[low];
}

void exchange_post(Exchange *exchange, int rank, const void *record) {
    assert(rank >= 0);
    Message *message = message_for(exchange, rank);
    size_t used = message->bytes.count;
    array_resize(&message->bytes, used + exchange->record_size);
    memcpy(message->bytes.at + used, record, exchange->record_size);
}

typedef struct Sender {
    int rank, count;
} Sender;

typedef ARRAY(Sender) Senders;

static Senders find_senders(Communicator *comm, const Exchange *exchange) {
    size_t messages = exchange->messages.count;
    int *ranks = memory_zeroed(messages, sizeof(int));
    for (size_t i = 0; i < messages; i++) {
        assert(exchange->messages.at[i].rank < comm->size);
        ranks[i] = exchange->messages.at[i].rank;
    }
    int found = 0, *from = NULL, *echoes = NULL;
    PETSC_MUST(
        PetscCommBuildTwoSided(comm->mpi, 1, MPI_INT, (int)messages, ranks, ranks, &found, &from, &echoes));
    comm->traffic.reductions++;
    Senders senders = {0};
    for (int i = 0; i < found; i++)
        *array_push(&senders) = (Sender){from[i], 0};
    array_sort(&senders, compare_ranks);
    PETSC_MUST(PetscFree(from));
    PETSC_MUST(PetscFree(echoes));
    free(ranks);
    return senders;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): these requests are waited for in a later function.
static MPI_Request *send_all(Communicator *comm, const Exchange *exchange, MPI_Datatype record) {
    MPI_Request *requests = memory_zeroed(exchange->messages.count, sizeof(MPI_Request));
    for (size_t i = 0; i < exchange->messages.count; i++) {
        const Message *message = &exchange->messages.at[i];
        assert(message->bytes.count / exchange->record_size <= INT32_MAX);
        MPI_Isend(message->bytes.at, (int)(message->bytes.count / exchange->record_size), record,
                  message->rank, EXCHANGE_TAG, comm->mpi, &requests[i]);
        comm_count_message(comm, message->rank, message->bytes.count);
    }
    return requests;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

/* Their counts are filled in. */
static Delivery receive_all(Communicator *comm, Senders *senders, size_t size, MPI_Datatype record) {
    Delivery delivery = {0};
    for (Sender *sender = senders->at; sender < senders->at + senders->count; sender++) {
        MPI_Status status;
        MPI_Probe(sender->rank, EXCHANGE_TAG, comm->mpi, &status);
        MPI_Get_count(&status, record, &sender->count);
        delivery.count += (size_t)sender->count;
    }
    char *into = delivery.records = memory_zeroed(delivery.count, size);
    for (const Sender *sender = senders->at; sender < senders->at + senders->count; sender++) {
        MPI_Recv(into, sender->count, record, sender->rank, EXCHANGE_TAG, comm->mpi, MPI_STATUS_IGNORE);
        into += (size_t)sender->count * size;
    }
    return delivery;
}

static Delivery transfer(Communicator *comm, const Exchange *exchange, Senders *senders) {
    MPI_Datatype record = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)exchange->record_size, MPI_BYTE, &record);
    MPI_Type_commit(&record);
    MPI_Request *requests = send_all(comm, exchange, record);
    Delivery delivery = receive_all(comm, senders, exchange->record_size, record);
    for (size_t i = 0; i < exchange->messages.count; i++)
        comm_wait(&requests[i]);
    MPI_Type_free(&record);
    free(requests);
    return delivery;
}

static void empty(Exchange *exchange, Senders *senders) {
    for (size_t i = 0; i < exchange->messages.count; i++)
        array_free(&exchange->messages.at[i].bytes);
    array_free(&exchange->messages);
    array_free(senders);
}

Delivery exchange_deliver(Communicator *comm, Exchange *exchange) {
    Senders senders = find_senders(comm, exchange);
    Delivery delivery = transfer(comm, exchange, &senders);
    empty(exchange, &senders);
    return delivery;
}

Delivery exchange_among(Communicator *comm, Exchange *exchange, Peers *peers) {
    peers_add(peers, comm->rank);
    Senders senders = {0};
    for (size_t i = 0; i < peers->count; i++) {
        message_for(exchange, peers->at[i].rank);
        *array_push(&senders) = (Sender){peers->at[i].rank, 0};
    }
    assert(exchange->messages.count == peers->count);
    Delivery delivery = transfer(comm, exchange, &senders);
    for (size_t i = 0; i < senders.count; i++) {
        bool silent = senders.at[i].count == 0 && exchange->messages.at[i].bytes.count == 0;
        peers->at[i].silent = silent ? peers->at[i].silent + 1 : 0;
    }
    empty(exchange, &senders);
    return delivery;
}
