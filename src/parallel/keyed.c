#include "parallel/keyed.h"

#include "base/hash.h"
#include "parallel/exchange.h"

typedef struct Question {
    Keyed record;
    int64_t rank, index; /* of whoever asks */
} Question;

static int compare_questions(const void *a, const void *b) {
    return COMPARE(((const Question *)a)->record.key, ((const Question *)b)->record.key);
}

/* Only a key that several ranks have needs an answer. */
static void answer(Exchange *answers, Question *questions, size_t count, Combination how) {
    qsort(questions, count, sizeof(Question), compare_questions);
    for (size_t first = 0, end = 0; first < count; first = end) {
        Keyed result = questions[first].record;
        for (end = first + 1; end < count && questions[end].record.key == result.key; end++) {
            int64_t value = questions[end].record.value;
            result.value = how == COMBINE_SUM     ? result.value + value
                           : value < result.value ? value
                                                  : result.value;
            result.holders++;
        }
        for (size_t i = first; i < end && result.holders > 1; i++)
            exchange_post(answers, (int)questions[i].rank, &(Question){result, 0, questions[i].index});
    }
}

void keyed_combine(Communicator *comm, Keyed *records, size_t count, Combination how) {
    for (size_t i = 0; i < count; i++)
        records[i].holders = 1;
    if (comm->size == 1)
        return;
    Exchange exchange = EXCHANGE_OF(Question);
    for (size_t i = 0; i < count; i++)
        exchange_post(&exchange, (int)(hash_word(0, (uint64_t)records[i].key) % (uint64_t)comm->size),
                      &(Question){records[i], comm->rank, (int64_t)i});
    Delivery questions = exchange_deliver(comm, &exchange);
    answer(&exchange, questions.records, questions.count, how);
    Delivery answers = exchange_deliver(comm, &exchange);
    const Question *answered = answers.records;
    for (size_t i = 0; i < answers.count; i++)
        records[answered[i].index] = answered[i].record;
    free_all(questions.records, answers.records);
}
