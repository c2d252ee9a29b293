#include "inside/ledger/sums.h"

#include "inside/ledger/names.h"
#include "inside/ledger/output.h"
#include "inside/recovery.h"

#include <inttypes.h>

void hp_sums_add(struct hp_sums *sums, struct hp_sum more) {
    enum { TOPIC_BITS = 13 };
    uint32_t topic = more.operation * (HP_STRAY_CALLS + 1) + more.topic;
    HP_RESERVE(sums->list, sums->list.len + 1);
    uint32_t *id = hp_map_at(&sums->index, hp_pair(more.label << TOPIC_BITS | topic, more.subject));
    if (*id == HP_NONE) {
        *id = (uint32_t)sums->list.len;
        HP_PUSH(sums->list, more);
    } else {
        sums->list.at[*id].count += more.count;
        sums->list.at[*id].amount += more.amount;
        sums->list.at[*id].unsized += more.unsized;
    }
}

void hp_sums_clear(struct hp_sums *sums) {
    sums->list.len = 0;
    hp_map_free(&sums->index);
}

static void write_sum(const struct hp_sum *s) {
    hp_lock();
    const char *operation = s->topic < HP_CALLS ? NULL : hp_operation_text(s->operation);
    hp_unlock();
    if (s->topic == HP_CALLS)
        hp_output_line("C\t%u\t%s\t%u\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, s->label, operation,
                       s->subject, s->count, s->amount, s->unsized);
    else if (s->topic == HP_STRAY_CALLS)
        hp_output_line("U\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, operation, s->count, s->amount,
                       s->unsized);
    else if (s->topic == HP_REQUESTS)
        hp_output_line("R\t%u\t%" PRIu64 "\t%" PRIu64, s->label, s->count, s->amount);
    else
        hp_output_line("%c\t%u\t%u\t%" PRIu64 "\t%" PRIu64, s->topic == HP_SAMPLES ? 'S' : 'B',
                       s->label, s->subject, s->count, s->amount);
}

void hp_sums_write(struct hp_sums *sums) {
    HP_EACH (sum, sums->list)
        write_sum(sum);
    hp_sums_clear(sums);
    free(sums->list.at);
}

void hp_tallies_extend(struct hp_tallies *tallies, uint32_t operation, uint32_t place) {
    HP_PUSH(tallies->list, {.operation = operation, .place = place});
    *hp_map_at(&tallies->index, hp_pair(operation, place)) = (uint32_t)tallies->list.len - 1;
}

void hp_tallies_clear(struct hp_tallies *tallies) {
    HP_EACH (tally, tallies->list)
        hp_map_remove(&tallies->index, hp_pair(tally->operation, tally->place));
    tallies->list.len = 0;
}

void hp_tallies_take(struct hp_tallies *tallies, uint32_t label, struct hp_sums *sums,
                     struct hp_sums *strays) {
    HP_EACH (tally, tallies->list) {
        uint64_t more[HP_COUNT(tally->taken)];
        for (size_t i = 0; i < HP_COUNT(more); i++)
            tally->taken[i] += more[i] = tally->totals[i] - tally->taken[i];
        if (!(more[0] | more[1] | more[2]))
            continue;
        hp_sums_add(sums, (struct hp_sum){label, HP_CALLS, tally->place, tally->operation, more[0],
                                          more[1], more[2]});
        if (strays)
            hp_sums_add(strays, (struct hp_sum){0, HP_STRAY_CALLS, 0, tally->operation, more[0],
                                                more[1], more[2]});
    }
}
