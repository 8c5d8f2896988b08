#include "formats/fclib/lists.h"

Lister lister_open(int32_t item_count) {
    Lister lister = {.listed_in = memory_zeroed((size_t)item_count, sizeof(size_t))};
    *array_push(&lister.lists.start) = 0;
    array_reserve(&lister.lists.items, 1);
    return lister;
}

void lister_add(Lister *lister, int32_t item) {
    if (lister->listed_in[item] != lister->lists.start.count)
        *array_push(&lister->lists.items) = item;
    lister->listed_in[item] = lister->lists.start.count;
}

void lister_end_row(Lister *lister) {
    *array_push(&lister->lists.start) = lister->lists.items.count;
}

Lists lister_close(Lister *lister) {
    free(lister->listed_in);
    return lister->lists;
}

void lists_free(Lists *lists) {
    array_free(&lists->start);
    array_free(&lists->items);
}

Lists lists_inverted(const Lists *lists, int32_t item_count) {
    Lists inverse = {0};
    array_reset_zeroed(&inverse.start, (size_t)item_count + 1);
    array_resize(&inverse.items, lists->items.count);
    for (size_t i = 0; i < lists->items.count; i++)
        inverse.start.at[lists->items.at[i]]++;
    for (int32_t item = 0; item < item_count; item++)
        inverse.start.at[item + 1] += inverse.start.at[item];
    for (size_t row = lists->start.count - 1; row-- > 0;)
        FOR_LIST (item, lists, row)
            inverse.items.at[--inverse.start.at[*item]] = (int32_t)row;
    return inverse;
}

Lists lists_by_label(const int32_t *labels, int32_t count, int32_t label_count) {
    Lister lister = lister_open(label_count);
    for (int32_t i = 0; i < count; i++) {
        lister_add(&lister, labels[i]);
        lister_end_row(&lister);
    }
    Lists labelled = lister_close(&lister), members = lists_inverted(&labelled, label_count);
    lists_free(&labelled);
    return members;
}
