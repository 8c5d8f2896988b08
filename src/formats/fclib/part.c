#include "formats/fclib/part.h"

static int32_t *none_indexed(int32_t count) {
    return memset(memory_zeroed((size_t)count, sizeof(int32_t)), -1, (size_t)count * sizeof(int32_t));
}

PartCutter part_cutter_open(const Incidence *incidence, const Division *division) {
    return (PartCutter){incidence, division, none_indexed(incidence->problem->contacts),
                        none_indexed(incidence->links), none_indexed(incidence->problem->freedoms)};
}

void part_cutter_close(PartCutter *cutter) {
    free_all(cutter->contact_index, cutter->link_index, cutter->freedom_index);
}

static void list_once(Indices *list, int32_t *index, int32_t number) {
    if (index[number] < 0)
        *array_push(list) = index[number] = number;
}

static void index_in_order(Indices *list, int32_t *index) {
    array_sort(list, compare_numbers);
    for (size_t i = 0; i < list->count; i++)
        index[list->at[i]] = (int32_t)i;
}

static void forget(const Indices *list, int32_t *index) {
    for (size_t i = 0; i < list->count; i++)
        index[list->at[i]] = -1;
}

static void find_members(PartCutter *cutter, int32_t first, int32_t end, StoredPart *part) {
    const Incidence *incidence = cutter->incidence;
    Indices links = {0};
    for (int32_t place = first; place < end; place++) {
        int32_t contact = cutter->division->contact_at.at[place];
        list_once(&part->numbers, cutter->contact_index, contact);
        FOR_LIST (link, &incidence->links_of_contact, contact)
            list_once(&links, cutter->link_index, *link);
    }
    for (size_t i = 0; i < links.count; i++) {
        FOR_LIST (contact, &incidence->contacts_of_link, links.at[i])
            list_once(&part->numbers, cutter->contact_index, *contact);
        if (incidence->problem->global)
            incidence_list_freedoms(incidence, links.at[i], &part->freedoms);
    }
    forget(&links, cutter->link_index);
    array_free(&links);
    index_in_order(&part->numbers, cutter->contact_index);
    index_in_order(&part->freedoms, cutter->freedom_index);
}

/* Negative if the part lacks it. */
static int32_t column_in_part(const PartCutter *cutter, int32_t column) {
    return cutter->incidence->problem->global ? cutter->freedom_index[column]
                                              : 3 * cutter->contact_index[column / 3] + column % 3;
}

static void copy_contacts(const PartCutter *cutter, StoredPart *part) {
    const StoredProblem *whole = cutter->incidence->problem;
    const size_t *start = whole->contact_rows.start;
    size_t most = 0;
    for (size_t i = 0; i < part->numbers.count; i++)
        most += start[3 * (size_t)part->numbers.at[i] + 3] - start[3 * (size_t)part->numbers.at[i]];
    array_reserve(&part->contact_rows.entries, most);
    for (int32_t i = 0; (size_t)i < part->numbers.count; i++) {
        int32_t contact = part->numbers.at[i];
        *array_push(&part->places) = cutter->division->place_of.at[contact];
        *array_push(&part->friction) = whole->friction[contact];
        for (int32_t row = 0; row < 3; row++) {
            *array_push(&part->offset) = whole->offset[3 * contact + row];
            FOR_ROW (entry, &whole->contact_rows, 3 * contact + row) {
                int32_t column = column_in_part(cutter, entry->column);
                if (column >= 0)
                    *array_push(&part->contact_rows.entries) = (Entry){3 * i + row, column, entry->value};
            }
        }
    }
}

/* Only a zero, from repeats that cancel, can lie outside a freedom's group. */
static void copy_freedoms(const PartCutter *cutter, StoredPart *part) {
    const StoredProblem *whole = cutter->incidence->problem;
    for (int32_t i = 0; (size_t)i < part->freedoms.count; i++) {
        *array_push(&part->momentum) = whole->momentum[part->freedoms.at[i]];
        FOR_ROW (entry, &whole->mass_columns, part->freedoms.at[i])
            if (entry->value != 0)
                *array_push(&part->mass_columns.entries) =
                    (Entry){i, cutter->freedom_index[entry->column], entry->value};
    }
}

StoredPart part_cut(PartCutter *cutter, int32_t first, int32_t end) {
    StoredPart part = {0};
    find_members(cutter, first, end, &part);
    copy_contacts(cutter, &part);
    copy_freedoms(cutter, &part);
    forget(&part.numbers, cutter->contact_index);
    forget(&part.freedoms, cutter->freedom_index);
    return part;
}

StoredPart part_of_all(const StoredProblem *whole, const Division *division) {
    StoredPart part = {0};
    for (int32_t contact = 0; contact < whole->contacts; contact++) {
        *array_push(&part.numbers) = contact;
        *array_push(&part.places) = division->place_of.at[contact];
    }
    for (int32_t freedom = 0; freedom < whole->freedoms; freedom++)
        *array_push(&part.freedoms) = freedom;
    return part;
}

static Sparse take_matrix(Sparse *entries, int32_t rows, int32_t columns) {
    Sparse matrix = {rows, columns, entries->entries, NULL};
    *entries = (Sparse){0};
    sparse_compress(&matrix);
    return matrix;
}

StoredProblem part_as_problem(StoredPart *part, bool global) {
    int32_t contacts = (int32_t)part->numbers.count, freedoms = (int32_t)part->freedoms.count;
    /* An empty part still has vectors to copy from. */
    array_reserve(&part->offset, 1);
    array_reserve(&part->momentum, 1);
    StoredProblem problem = {contacts,          freedoms,        global,
                             part->friction.at, part->offset.at, .momentum = part->momentum.at};
    problem.contact_rows = take_matrix(&part->contact_rows, 3 * contacts, global ? freedoms : 3 * contacts);
    problem.mass_columns = take_matrix(&part->mass_columns, freedoms, freedoms);
    Sparse mass = sparse_transposed(&problem.mass_columns);
    /* Its groups are those of the whole, which has been factored. */
    (void)stored_problem_factor(&problem, &mass);
    sparse_free(&mass);
    return problem;
}

void part_free(StoredPart *part) {
    sparse_free(&part->contact_rows);
    sparse_free(&part->mass_columns);
    free_all(part->numbers.at, part->places.at, part->freedoms.at, part->friction.at, part->offset.at,
             part->momentum.at);
}
