#include "tiled/device/mirror.h"

typedef union SizeWords {
    PartSizes sizes;
    uint64_t at[sizeof(PartSizes) / sizeof(uint64_t)];
} SizeWords;

/* Returns those of the parts before this rank's. */
static PartSizes add_up_sizes(Backend *backend, PartSizes own) {
    Communicator *members = &backend->device.crew.members;
    size_t count = 1;
    SizeWords *each = comm_gather_all(members, &own, &count, sizeof own), before = {0}, total = {0},
              most = {0};
    for (size_t member = 0; member < count; member++) {
        if (member == (size_t)members->rank)
            before = total;
        for (size_t i = 0; i < COUNT_OF(total.at); i++) {
            total.at[i] += each[member].at[i];
            most.at[i] = each[member].at[i] > most.at[i] ? each[member].at[i] : most.at[i];
        }
    }
    free(each);
    backend->total = total.sizes;
    backend->most = most.sizes;
    return before.sizes;
}

/* The places that mark off a heap's regions. */
typedef struct Regions {
    HeapPlace sent, end_of_assembly, end_of_commons, rooms, end;
} Regions;

/* The slots of other crews arrive behind the crew's own. */
static HeapPlace take_slots(const Backend *backend, HeapPlace *next, size_t slot_size) {
    return heap_take(next, (backend->total.slots + backend->total.fetched) * slot_size);
}

/* Even a crew without any rows has places for its vectors, since null ones mean something else. */
static HeapPlace take_vector(const Backend *backend, HeapPlace *next) {
    return heap_take(next, backend->total.vector_bytes + 1);
}

static void lay_out_stand_in(Backend *backend, HeapPlace *next) {
    Iterates *single = &backend->iterates[SINGLE_PRECISION];
    single->slots = take_slots(backend, next, sizeof(SingleSlot));
    single->earlier_slots = take_slots(backend, next, sizeof(SingleSlot));
    single->offset = take_vector(backend, next);
    single->impulse = take_vector(backend, next);
    single->pressures = backend->system->uses.resistance ? take_vector(backend, next) : 0;
}

static void lay_out_sums(Backend *backend, HeapPlace *next) {
    size_t movers = backend->system->copies.movers.count;
    backend->places.terms = heap_take(next, backend->total.spans * MOST_TERMS * sizeof(double));
    backend->places.tallies = heap_take(next, (MOST_TERMS + MOVER_TALLIES * movers) * sizeof(Tally));
    backend->places.means = heap_take(next, movers * sizeof(Slot));
}

static Regions lay_out(Backend *backend, size_t work_vectors) {
    const ContactSystem *system = backend->system;
    const PartSizes *total = &backend->total;
    memset(backend->iterates, 0, sizeof backend->iterates);
    Iterates *own = &backend->iterates[system->is_lean];
    Regions regions = {0};
    HeapPlace next = 1;
    backend->places.parts = heap_take(&next, (size_t)backend->device.crew.members.size * sizeof(RankPart));
    regions.sent = heap_take(&next, total->sent_bytes + 1);
    own->slots = backend->sent_slots = take_slots(backend, &next, mirror_slot_size(system));
    regions.end_of_assembly = own->slots + total->slots * mirror_slot_size(system);
    own->offset = take_vector(backend, &next);
    own->impulse = take_vector(backend, &next);
    regions.end_of_commons = next;

    regions.rooms = heap_take(&next, total->room_bytes + 1);
    own->earlier_slots = take_slots(backend, &next, mirror_slot_size(system));
    if (!system->is_lean)
        lay_out_stand_in(backend, &next);
    for (size_t i = 0; i < MOST_WORK_VECTORS; i++)
        backend->work[i] = i < work_vectors ? take_vector(backend, &next) : 0;
    lay_out_sums(backend, &next);
    backend->places.offered = heap_take(&next, total->offered * sizeof(int32_t));
    backend->places.outgoing = heap_take(&next, total->offered * sizeof(Slot));
    regions.end = next;
    return regions;
}

static void put_own_part(Backend *backend, Regions regions, PartSizes own, PartSizes before) {
    Crew *crew = &backend->device.crew;
    ContactSystem *system = backend->system;
    Loading loading = {regions.sent + before.sent_bytes, regions.rooms + before.room_bytes, crew->commons.at};
    RankPart part = part_lay_out(&loading, &backend->lists, system);
    part.sizes = own;
    part.before = before;
    *(RankPart *)mirror_part(backend, crew->members.rank) = part;
    size_t slot_size = mirror_slot_size(system);
    memcpy(mirror_commons(backend, backend->sent_slots + before.slots * slot_size), mirror_host_slots(system),
           own.slots * slot_size);
    border_connect(&backend->border, crew, &system->copies, before.slots, backend->total.slots,
                   mirror_commons(backend, part.shared.sources));
}

static void send_assembly(Backend *backend, Regions regions) {
    Device *device = &backend->device;
    device_send(device, 0, device->crew.commons.at, regions.end_of_assembly);
    device_send(device, backend->places.offered, backend->border.offered.at,
                array_bytes(&backend->border.offered));
    device_flush(device);
}

bool mirror_load(Backend *backend, size_t work_vectors, Error *error) {
    PartSizes own = part_prepare(&backend->lists, backend->system), before = add_up_sizes(backend, own);
    Regions regions = lay_out(backend, work_vectors);
    if (!device_reserve(&backend->device, regions.end, regions.end_of_commons, error))
        return false;
    put_own_part(backend, regions, own, before);
    commons_meet(&backend->device.crew.members);
    if (crew_is_led_here(&backend->device.crew))
        send_assembly(backend, regions);
    backend->has_earlier_masses = backend->single_is_current = false;
    return true;
}
