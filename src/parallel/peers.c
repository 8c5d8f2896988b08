#include "parallel/peers.h"

int compare_ranks(const void *a, const void *b) {
    return COMPARE(*(const int *)a, *(const int *)b);
}

bool peers_have(const Peers *peers, int rank) {
    return peers->count > 0 && bsearch(&rank, peers->at, peers->count, sizeof(Peer), compare_ranks);
}

void peers_add(Peers *peers, int rank) {
    if (peers_have(peers, rank))
        return;
    size_t count = peers->count;
    array_resize(peers, count + 1);
    merge_sorted(peers->at, count, &(Peer){rank, 0}, 1, sizeof(Peer), compare_ranks);
}

void peers_drop_silent(Peers *peers, int exchanges) {
    size_t kept = 0;
    for (size_t i = 0; i < peers->count; i++)
        if (peers->at[i].silent < exchanges)
            peers->at[kept++] = peers->at[i];
    peers->count = kept;
}
