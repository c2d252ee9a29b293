#include "record/sampler/ledger.h"

#include "base/intern.h"
#include "model/samples_file.h"
#include "record/sampler/output.h"
#include "record/sampler/system.h"

#include <inttypes.h>
#include <pthread.h>

enum {
    SLOT_BITS = 16,
    MAX_SLOTS = 1 << SLOT_BITS,
    TOKEN_END = 1 << 30,      /* so that a token is a single digit of a Python int */
    MAX_NAMES = 50000,        /* of labels, and of places */
    PATIENCE_NS = 2000000000, /* how long sums wait for their request's name */
};

#define OTHERS "(others)"

/* What a sum is of: an operation at a place, or else one of these. */
enum { SAMPLES = HP_OPERATION_COUNT, REQUESTS, STRETCHES, TOPIC_BITS = 4 };

struct sum {
    uint32_t label, topic, subject; /* the subject is a place, a stack or a frame */
    uint64_t count, amount;
};

struct sums {
    HP_VEC(struct sum) list;
    struct hp_map index;
};

struct request {
    uint32_t token, outer;
    uint32_t label; /* HP_NONE until it has its name */
    enum hp_request_kind kind;
    bool live;
    uint64_t sampled_at; /* a tick */
    int64_t began_ns;
    hp_address coroutine;
    hp_buffer name;
    struct sums waiting;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    HP_VEC(struct request) requests;
    hp_ids free_slots;
    hp_address main_coroutine;
    bool serving;
    _Atomic uint64_t tick;
    struct sums sums;
    struct hp_interner labels, places; /* their records */
    size_t labels_written, places_written;
    hp_buffer record, notes;
} ledger;

int64_t hp_now_ns(void) {
    struct timespec now;
    clock_gettime(hp_awake_clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void add(struct sums *sums, struct sum more) {
    uint32_t *id =
        hp_map_at(&sums->index, hp_pair(more.label << TOPIC_BITS | more.topic, more.subject));
    if (*id == HP_NONE) {
        *id = (uint32_t)sums->list.len;
        HP_PUSH(sums->list, more);
    } else {
        sums->list.at[*id].count += more.count;
        sums->list.at[*id].amount += more.amount;
    }
}

static void empty(struct sums *sums) {
    sums->list.len = 0;
    hp_map_free(&sums->index);
}

static struct request *live_request(uint32_t token) {
    size_t slot = token % MAX_SLOTS;
    struct request *r = slot < ledger.requests.len ? &ledger.requests.at[slot] : NULL;
    return r && r->live && r->token == token ? r : NULL;
}

static bool has_no_room(const struct hp_interner *records) {
    return records->strings.len >= MAX_NAMES &&
           hp_interned(records, hp_buffer_str(&ledger.record)) == HP_NONE;
}

static uint32_t label_for(uint32_t outer, enum hp_request_kind kind, struct hp_str name) {
    ledger.record.len = 0;
    hp_buffer_printf(&ledger.record, "L\t%u\t%s", outer, hp_request_kind_name(kind));
    size_t head = ledger.record.len;
    hp_record_add_text(&ledger.record, name);
    if (has_no_room(&ledger.labels)) {
        ledger.record.len = head;
        hp_record_add_text(&ledger.record, hp_str(OTHERS));
    }
    return HP_SAMPLES_FIRST_LABEL + hp_intern(&ledger.labels, hp_buffer_str(&ledger.record));
}

/* The request around it was settled when this one began. */
static void settle(struct request *r) {
    const struct request *outer = live_request(r->outer);
    r->label = label_for(outer ? outer->label : 0, r->kind, hp_buffer_str(&r->name));
    HP_EACH (sum, r->waiting.list) {
        sum->label = r->label;
        add(&ledger.sums, *sum);
    }
    empty(&r->waiting);
}

static uint32_t settled_label(struct request *r) {
    if (r->label == HP_NONE)
        settle(r);
    return r->label;
}

static void charge(struct request *r, struct sum sum) {
    bool waits = r && r->label == HP_NONE;
    if (!waits)
        sum.label = r ? r->label : ledger.serving ? 0 : HP_SAMPLES_BEFORE_SERVING;
    add(waits ? &r->waiting : &ledger.sums, sum);
}

static void rename_request(struct request *r, struct hp_str name, bool final) {
    r->name.len = 0;
    hp_buffer_add(&r->name, name);
    if (final)
        settle(r);
}

static struct request *new_request(void) {
    if (!ledger.free_slots.len) {
        if (ledger.requests.len == MAX_SLOTS)
            return NULL;
        HP_PUSH(ledger.free_slots, (uint32_t)ledger.requests.len);
        HP_PUSH(ledger.requests, {.token = (uint32_t)ledger.requests.len});
    }
    struct request *r = &ledger.requests.at[ledger.free_slots.at[--ledger.free_slots.len]];
    r->token =
        r->token + MAX_SLOTS < TOKEN_END ? r->token + MAX_SLOTS : r->token % MAX_SLOTS + MAX_SLOTS;
    r->label = HP_NONE;
    r->coroutine = 0;
    r->live = true;
    r->sampled_at = ledger.tick; /* its thread may have been looked at already */
    r->began_ns = hp_now_ns();
    return r;
}

uint32_t hp_request_begin(enum hp_request_kind kind, struct hp_str name, bool final,
                          uint32_t outer) {
    pthread_mutex_lock(&lock);
    struct request *around = live_request(outer);
    if (around)
        settled_label(around);
    struct request *r = new_request();
    uint32_t token = r ? r->token : 0;
    if (r) {
        r->kind = kind;
        r->outer = around ? outer : 0;
        rename_request(r, name, final);
    }
    ledger.serving = ledger.serving || kind != HP_OWN_LABEL;
    pthread_mutex_unlock(&lock);
    return token;
}

void hp_request_name(uint32_t token, struct hp_str name, bool final) {
    pthread_mutex_lock(&lock);
    struct request *r = live_request(token);
    if (r)
        rename_request(r, name, final);
    pthread_mutex_unlock(&lock);
}

void hp_request_end(uint32_t token) {
    pthread_mutex_lock(&lock);
    struct request *r = live_request(token);
    if (r) {
        uint64_t lasted_ns = (uint64_t)(hp_now_ns() - r->began_ns);
        add(&ledger.sums, (struct sum){settled_label(r), REQUESTS, 0, 1, lasted_ns});
        r->live = false;
        HP_PUSH(ledger.free_slots, token % MAX_SLOTS);
    }
    pthread_mutex_unlock(&lock);
}

hp_address hp_request_await(uint32_t token, hp_address coroutine) {
    pthread_mutex_lock(&lock);
    struct request *r = live_request(token);
    hp_address unused = 0, *field = r ? &r->coroutine : token ? &unused : &ledger.main_coroutine;
    hp_address before = *field;
    *field = coroutine;
    pthread_mutex_unlock(&lock);
    return before;
}

static void describe_place(struct hp_str name, struct hp_str file, uint32_t line) {
    ledger.record.len = 0;
    hp_buffer_printf(&ledger.record, "W\t%u", line);
    hp_record_add_text(&ledger.record, name);
    hp_record_add_text(&ledger.record, file);
}

uint32_t hp_ledger_place(struct hp_str name, struct hp_str file, uint32_t line) {
    pthread_mutex_lock(&lock);
    describe_place(name, file, line);
    if (has_no_room(&ledger.places))
        describe_place(hp_str(OTHERS), hp_str(""), 0);
    uint32_t place = 1 + hp_intern(&ledger.places, hp_buffer_str(&ledger.record));
    pthread_mutex_unlock(&lock);
    return place;
}

void hp_ledger_count(uint32_t token, enum hp_operation operation, uint32_t place, uint64_t bytes) {
    pthread_mutex_lock(&lock);
    if (place <= ledger.places.strings.len)
        charge(live_request(token), (struct sum){0, operation, place, 1, bytes});
    pthread_mutex_unlock(&lock);
}

void hp_ledger_keep(enum hp_operation operation, uint32_t place, uint64_t bytes,
                    struct hp_str file) {
    pthread_mutex_lock(&lock);
    hp_buffer_printf(&ledger.notes, "K\t%s\t%u\t%" PRIu64, hp_operation_name(operation), place,
                     bytes);
    hp_record_add_text(&ledger.notes, file);
    hp_buffer_add(&ledger.notes, hp_str("\n"));
    pthread_mutex_unlock(&lock);
}

bool hp_request_is_live(uint32_t token) {
    pthread_mutex_lock(&lock);
    bool live = live_request(token) != NULL;
    pthread_mutex_unlock(&lock);
    return live;
}

bool hp_request_is_in_route(uint32_t token) {
    pthread_mutex_lock(&lock);
    const struct request *r = live_request(token);
    for (int depth = 0; r && r->kind != HP_ROUTE && depth < MAX_SLOTS; depth++)
        r = live_request(r->outer);
    pthread_mutex_unlock(&lock);
    return r != NULL;
}

void hp_ledger_begin_tick(void) {
    ledger.tick++;
}

void hp_ledger_sample(uint32_t token, uint32_t stack, int64_t weight_ns) {
    pthread_mutex_lock(&lock);
    charge(live_request(token), (struct sum){0, SAMPLES, stack, 1, (uint64_t)weight_ns});
    for (struct request *r = live_request(token); r && r->sampled_at != ledger.tick;
         r = live_request(r->outer))
        r->sampled_at = ledger.tick;
    pthread_mutex_unlock(&lock);
}

void hp_ledger_stretch(uint32_t token, uint32_t frame, bool is_new, int64_t weight_ns) {
    pthread_mutex_lock(&lock);
    charge(live_request(token), (struct sum){0, STRETCHES, frame, is_new, (uint64_t)weight_ns});
    pthread_mutex_unlock(&lock);
}

void hp_ledger_find_awaiting(hp_awaitings *found) {
    found->len = 0;
    pthread_mutex_lock(&lock);
    /* A request that awaits does so for those around it too. */
    HP_EACH (r, ledger.requests) {
        struct request *outer = r->live ? live_request(r->outer) : NULL;
        if (outer)
            outer->sampled_at = ledger.tick;
    }
    bool any = false;
    HP_EACH (r, ledger.requests) {
        if (r->live && r->sampled_at != ledger.tick)
            HP_PUSH(*found, {r->token, r->coroutine});
        any = any || r->live;
    }
    if (!any && ledger.main_coroutine)
        HP_PUSH(*found, {0, ledger.main_coroutine});
    pthread_mutex_unlock(&lock);
}

static void write_new(const struct hp_interner *records, size_t *written) {
    for (; *written < records->strings.len; ++*written)
        hp_output_line("%s", records->strings.at[*written].at);
}

static void write_sum(const struct sum *s) {
    if (s->topic == SAMPLES || s->topic == STRETCHES)
        hp_output_line("%c\t%u\t%u\t%" PRIu64 "\t%" PRIu64, s->topic == SAMPLES ? 'S' : 'B',
                       s->label, s->subject, s->count, s->amount);
    else if (s->topic == REQUESTS)
        hp_output_line("R\t%u\t%" PRIu64 "\t%" PRIu64, s->label, s->count, s->amount);
    else
        hp_output_line("C\t%u\t%s\t%u\t%" PRIu64 "\t%" PRIu64, s->label,
                       hp_operation_name((enum hp_operation)s->topic), s->subject, s->count,
                       s->amount);
}

void hp_ledger_write(bool all) {
    int64_t now_ns = hp_now_ns();
    pthread_mutex_lock(&lock);
    HP_EACH (r, ledger.requests)
        if (r->live && (all || now_ns - r->began_ns > PATIENCE_NS))
            settled_label(r);
    write_new(&ledger.labels, &ledger.labels_written);
    write_new(&ledger.places, &ledger.places_written);
    hp_output_lines(hp_buffer_str(&ledger.notes));
    ledger.notes.len = 0;
    struct sums taken = ledger.sums;
    ledger.sums = (struct sums){0};
    pthread_mutex_unlock(&lock);
    HP_EACH (sum, taken.list)
        write_sum(sum);
    empty(&taken);
    free(taken.list.at);
}

void hp_ledger_before_fork(void) {
    pthread_mutex_lock(&lock);
}

/* Places and labels keep their numbers, which the recorder's scripts remember. */
void hp_ledger_after_fork(bool in_child) {
    if (in_child) {
        HP_EACH (r, ledger.requests) {
            if (r->live)
                HP_PUSH(ledger.free_slots, r->token % MAX_SLOTS);
            r->live = false;
            empty(&r->waiting);
        }
        empty(&ledger.sums);
        ledger.main_coroutine = 0;
        ledger.labels_written = ledger.places_written = ledger.notes.len = 0;
    }
    pthread_mutex_unlock(&lock);
}
