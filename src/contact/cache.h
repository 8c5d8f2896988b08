/* What is remembered of the contacts, in the domain's cache. Nothing here is collective. */
#pragma once

#include "contact/search.h"
#include "contact/table.h"
#include "model/step.h"

/* The last step's cache, once a round has replaced it, if an impact may need it. */
typedef struct PastContacts {
    bool replaced;
    ContactCache cache;
} PastContacts;

/* The first keeps every contact of some tiles, or of all for null, for another round. The second keeps those
 * that bear load, for where the bodies have moved to. */
void cache_all_contacts(Domain *domain, PastContacts *past, const ContactTable *table, const Search *search,
                        const bool *tiles, const Step *step);
void cache_loaded_contacts(Domain *domain, PastContacts *past, const ContactTable *table,
                           const Search *search, const Step *step);

/* The points at which a contact's pair bore load in the last step. `next` is a place among them, for contacts
   that are taken in order. */
CachedPair past_pair(const PastContacts *past, const Domain *domain, const Contact *contact, size_t *next);

/* The narrow phase takes those contacts for old that it finds in the cache. After a first round that is no
   longer the last step's, so this marks the table's last `count` again. */
void past_mark_old(const PastContacts *past, const Domain *domain, ContactTable *table, size_t count);
