#include "tiled/device/parcels.h"

/* One array of one part. */
typedef struct Parcel {
    HeapPlace commons, device;
    size_t bytes;
} Parcel;

typedef struct Parcels {
    Parcel offset, impulse, low, high, slots, joint_rows;
} Parcels;

static Parcel in_place(HeapPlace place, size_t bytes) {
    return (Parcel){place, place, bytes};
}

static Parcels parcels_of(const Backend *backend, const Problem *problem, int member) {
    const RankPart *part = mirror_part(backend, member);
    const PartSizes *sizes = &part->sizes;
    const Iterates *own = &backend->iterates[problem->is_single];
    size_t vector = sizes->blocks * LANES * (size_t)law_rows(problem->law) * block_entry_bytes(problem),
           bounds = (sizes->blocks - sizes->unbounded_blocks) * LANES * sizeof(double),
           slot = mirror_slot_size(backend->system), first_slot = part->before.slots * slot;
    return (Parcels){in_place(own->offset + part->before.vector_bytes, vector),
                     in_place(own->impulse + part->before.vector_bytes, vector),
                     in_place(part->shared.joint_low, bounds),
                     in_place(part->shared.joint_high, bounds),
                     {backend->sent_slots + first_slot, own->slots + first_slot, sizes->slots * slot},
                     in_place(part->shared.joint_rows, sizes->joint_rows * sizeof(BlockRow))};
}

static void put(const Backend *backend, Parcel parcel, const void *from) {
    if (parcel.bytes > 0)
        memcpy(mirror_commons(backend, parcel.commons), from, parcel.bytes);
}

void parcels_put_question(const Backend *backend, const Problem *problem, const double *impulse) {
    Parcels own = parcels_of(backend, problem, backend->device.crew.members.rank);
    put(backend, own.offset, problem->offset);
    put(backend, own.impulse, impulse);
    put(backend, own.low, problem->layout->cones.bounded.low);
    put(backend, own.high, problem->layout->cones.bounded.high);
}

void parcels_send_questions(Backend *backend, const Problem *problem) {
    for (int member = 0; member < backend->device.crew.members.size; member++) {
        Parcels all = parcels_of(backend, problem, member);
        const Parcel sent[] = {all.offset, all.impulse, all.low, all.high};
        for (const Parcel *parcel = sent; parcel < sent + COUNT_OF(sent); parcel++)
            device_send(&backend->device, parcel->device, mirror_commons(backend, parcel->commons),
                        parcel->bytes);
    }
}

/* The velocity takes the place of the offset in the commons. */
void parcels_fetch_answers(Backend *backend, const Problem *problem, const Vector *velocity) {
    for (int member = 0; member < backend->device.crew.members.size; member++) {
        Parcels all = parcels_of(backend, problem, member);
        Parcel found = all.offset;
        found.device = place_of(velocity) + mirror_part(backend, member)->before.vector_bytes;
        const Parcel fetched[] = {found, all.impulse, all.high, all.slots, all.joint_rows};
        for (const Parcel *parcel = fetched; parcel < fetched + COUNT_OF(fetched); parcel++)
            device_fetch(&backend->device, mirror_commons(backend, parcel->commons), parcel->device,
                         parcel->bytes);
    }
    device_finish(&backend->device);
}

static void take(const Backend *backend, Parcel parcel, void *to) {
    if (parcel.bytes > 0)
        memcpy(to, mirror_commons(backend, parcel.commons), parcel.bytes);
}

Vector *parcels_take_answer(const Backend *backend, const Problem *problem, double *impulse) {
    Parcels own = parcels_of(backend, problem, backend->device.crew.members.rank);
    take(backend, own.impulse, impulse);
    take(backend, own.high, problem->layout->cones.bounded.high);
    take(backend, own.slots, mirror_host_slots(backend->system));
    take(backend, own.joint_rows, backend->system->joints.block_rows.at);
    return mirror_commons(backend, own.offset.commons);
}
