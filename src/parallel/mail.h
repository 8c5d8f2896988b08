/* Records sent to ranks that do not know who will write to them. The cost follows the number of ranks that
   are written to, not the number that exist. */
#pragma once

#include "base/memory.h"
#include "parallel/team.h"

typedef struct Parcel {
    int rank;
    ARRAY(char) bytes;
} Parcel;

typedef struct Mail {
    size_t record_size;
    ARRAY(Parcel) parcels; /* by rank */
} Mail;

/* The records received, by sender and then in the order of posting. */
typedef struct Delivery {
    void *records;
    size_t count;
} Delivery;

#define MAIL_OF(Type) ((Mail){.record_size = sizeof(Type)})

void mail_post(Mail *mail, int rank, const void *record);

/* Collective. Empties the mail. The caller frees the records. */
Delivery mail_deliver(Team *team, Mail *mail);
