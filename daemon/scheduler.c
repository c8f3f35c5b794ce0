#include "daemon/scheduler.h"

/* Jobs that share a turn: a pipeline's, or the queries, or upkeep that has aged. */
typedef struct {
    char *name;
    GSequence *tickets; /* the next to run first */
    GList turn;         /* in its lane's turns */
    int64_t waiting_since_ms;
    bool of_queries;
} Party;

typedef struct {
    int slots;
    int running;
    int running_queries;
    GHashTable *parties; /* by name */
    GQueue turns;        /* Party */
    GSequence *promoted;
    GSequence *upkeep; /* that has not aged */
} LaneState;

typedef struct {
    bool busy;
    int expected_writes;
    GSequence *parked; /* tickets that wait for one of those to change */
} Table;

typedef struct {
    void *job;
    Work work;
    uint64_t serial;
    char *party;
    Table *table;
    bool running;
    int64_t ages_at_ms;   /* 0 but for upkeep */
    int64_t alarm_at_ms;  /* when it has to be placed anew */
    GSequenceIter *place; /* in one queue, or NULL */
    GSequenceIter *alarm;
} Ticket;

struct Scheduler {
    LaneState lanes[LANE_COUNT];
    GHashTable *tickets; /* by job */
    GHashTable *tables;  /* by name */
    GSequence *alarms;
    GPtrArray *started;
    uint64_t next_serial;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_urgency(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const Ticket *a = left, *b = right;
    int order = COMPARE(b->work.chain_ms, a->work.chain_ms);
    if (a->work.lane != LANE_LIGHT)
        order = a->work.continues != b->work.continues ? COMPARE(b->work.continues, a->work.continues)
                                                       : COMPARE(a->work.branch_order, b->work.branch_order);
    return order ? order : COMPARE(a->serial, b->serial);
}

static int compare_arrival(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return COMPARE(((const Ticket *)left)->serial, ((const Ticket *)right)->serial);
}

static int compare_alarms(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return COMPARE(((const Ticket *)left)->alarm_at_ms, ((const Ticket *)right)->alarm_at_ms);
}

static Ticket *first_of(GSequence *tickets)
{
    return g_sequence_is_empty(tickets) ? NULL : g_sequence_get(g_sequence_get_begin_iter(tickets));
}

static void party_free(void *data)
{
    Party *party = data;
    g_sequence_free(party->tickets);
    g_free(party->name);
    g_free(party);
}

static void table_free(void *data)
{
    g_sequence_free(((Table *)data)->parked);
    g_free(data);
}

static void ticket_free(void *data)
{
    g_free(((Ticket *)data)->party);
    g_free(data);
}

Scheduler *scheduler_new(int light_slots, int heavy_slots)
{
    Scheduler *scheduler = g_new0(Scheduler, 1);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        scheduler->lanes[lane] = (LaneState){
            .slots = lane == LANE_LIGHT ? light_slots : heavy_slots,
            .parties = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, party_free),
            .promoted = g_sequence_new(NULL),
            .upkeep = g_sequence_new(NULL),
        };
    scheduler->tickets = g_hash_table_new_full(NULL, NULL, NULL, ticket_free);
    scheduler->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, table_free);
    scheduler->alarms = g_sequence_new(NULL);
    scheduler->started = g_ptr_array_new();
    return scheduler;
}

void scheduler_free(Scheduler *scheduler)
{
    if (!scheduler)
        return;
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        g_hash_table_unref(scheduler->lanes[lane].parties);
        g_sequence_free(scheduler->lanes[lane].promoted);
        g_sequence_free(scheduler->lanes[lane].upkeep);
    }
    g_hash_table_unref(scheduler->tickets);
    g_hash_table_unref(scheduler->tables);
    g_sequence_free(scheduler->alarms);
    g_ptr_array_unref(scheduler->started);
    g_free(scheduler);
}

static Table *table_named(Scheduler *scheduler, const char *name)
{
    Table *table = g_hash_table_lookup(scheduler->tables, name);
    if (!table) {
        table = g_new0(Table, 1);
        table->parked = g_sequence_new(NULL);
        g_hash_table_insert(scheduler->tables, g_strdup(name), table);
    }
    return table;
}

static Party *party_of(LaneState *lane, const Ticket *ticket, int64_t now_ms)
{
    Party *party = g_hash_table_lookup(lane->parties, ticket->party);
    if (!party) {
        party = g_new(Party, 1);
        *party = (Party){.name = g_strdup(ticket->party),
                         .tickets = g_sequence_new(NULL),
                         .turn.data = party,
                         .waiting_since_ms = now_ms,
                         .of_queries = ticket->work.kind == WORK_QUERY};
        g_hash_table_insert(lane->parties, party->name, party);
        g_queue_push_tail_link(&lane->turns, &party->turn);
    }
    return party;
}

static void send_party_to_back(LaneState *lane, const Ticket *ticket, int64_t now_ms)
{
    Party *party = g_hash_table_lookup(lane->parties, ticket->party);
    if (!party)
        return;
    party->waiting_since_ms = now_ms;
    g_queue_unlink(&lane->turns, &party->turn);
    g_queue_push_tail_link(&lane->turns, &party->turn);
}

static void take_out(Ticket *ticket)
{
    g_clear_pointer(&ticket->place, g_sequence_remove);
    g_clear_pointer(&ticket->alarm, g_sequence_remove);
}

static void place(Scheduler *scheduler, Ticket *ticket, int64_t now_ms)
{
    take_out(ticket);
    bool too_early = now_ms < ticket->work.not_before_ms;
    ticket->alarm_at_ms = too_early ? ticket->work.not_before_ms : ticket->ages_at_ms;
    if (now_ms < ticket->alarm_at_ms)
        ticket->alarm = g_sequence_insert_sorted(scheduler->alarms, ticket, compare_alarms, NULL);
    if (too_early)
        return;
    LaneState *lane = &scheduler->lanes[ticket->work.lane];
    if (now_ms < ticket->ages_at_ms)
        ticket->place = g_sequence_insert_sorted(lane->upkeep, ticket, compare_arrival, NULL);
    else if (ticket->work.promoted && ticket->work.kind != WORK_UPKEEP)
        ticket->place = g_sequence_insert_sorted(lane->promoted, ticket, compare_arrival, NULL);
    else
        ticket->place =
            g_sequence_insert_sorted(party_of(lane, ticket, now_ms)->tickets, ticket, compare_urgency, NULL);
}

static void unpark(Scheduler *scheduler, Table *table, int64_t now_ms)
{
    for (Ticket *ticket; (ticket = first_of(table->parked));)
        place(scheduler, ticket, now_ms);
}

static void submit(Scheduler *scheduler, void *job, const Work *work, int64_t now_ms)
{
    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){
        .job = job,
        .work = *work,
        .serial = scheduler->next_serial++,
        .party = work->pipeline ? g_strdup(work->pipeline) : g_strdup_printf("%d", work->kind),
        .table = work->table ? table_named(scheduler, work->table) : NULL,
        .ages_at_ms =
            work->kind == WORK_UPKEEP ? MAX(now_ms, work->not_before_ms) + SCHEDULER_PATIENCE_MS : 0,
    };
    ticket->work.pipeline = ticket->work.table = NULL;
    g_hash_table_insert(scheduler->tickets, job, ticket);
    place(scheduler, ticket, now_ms);
}

static void set_running(Scheduler *scheduler, Ticket *ticket, bool running, int64_t now_ms)
{
    LaneState *lane = &scheduler->lanes[ticket->work.lane];
    int change = running ? 1 : -1;
    ticket->running = running;
    lane->running += change;
    lane->running_queries += ticket->work.kind == WORK_QUERY ? change : 0;
    /* At the job's end too, so that a pipeline which arrived meanwhile goes next. */
    send_party_to_back(lane, ticket, now_ms);
    if (ticket->table)
        ticket->table->busy = running;
    if (ticket->table && !running)
        unpark(scheduler, ticket->table, now_ms);
}

static void leave(Scheduler *scheduler, void *job, int64_t now_ms)
{
    Ticket *ticket = g_hash_table_lookup(scheduler->tickets, job);
    if (!ticket)
        return;
    take_out(ticket);
    if (ticket->running)
        set_running(scheduler, ticket, false, now_ms);
    g_hash_table_remove(scheduler->tickets, job);
}

void scheduler_tell(Scheduler *scheduler, const SchedulerEvent *event, int64_t now_ms)
{
    if (event->kind == JOB_SUBMITTED) {
        submit(scheduler, event->job, &event->work, now_ms);
    } else if (event->kind == JOB_LEFT) {
        leave(scheduler, event->job, now_ms);
    } else {
        Table *table = table_named(scheduler, event->work.table);
        table->expected_writes += event->kind == WRITE_EXPECTED ? 1 : -1;
        if (table->expected_writes == 0)
            unpark(scheduler, table, now_ms);
    }
}

/* The party whose turn it is. Those that have nothing to run lose their place. */
static Party *next_party(LaneState *lane)
{
    bool queries_must_wait = lane->running_queries >= MAX(lane->slots - 1, 1);
    for (GList *turn = lane->turns.head; turn;) {
        Party *party = turn->data;
        turn = turn->next;
        if (g_sequence_is_empty(party->tickets)) {
            g_queue_unlink(&lane->turns, &party->turn);
            g_hash_table_remove(lane->parties, party->name);
        } else if (!party->of_queries || !queries_must_wait) {
            return party;
        }
    }
    return NULL;
}

static Ticket *next_ticket(LaneState *lane, int64_t now_ms)
{
    Party *party = next_party(lane);
    Ticket *promoted = first_of(lane->promoted);
    if (party && (!promoted || now_ms - party->waiting_since_ms >= SCHEDULER_PATIENCE_MS))
        return first_of(party->tickets);
    if (promoted)
        return promoted;
    return lane->running == 0 ? first_of(lane->upkeep) : NULL;
}

static bool must_wait_for_table(const Ticket *ticket, int64_t now_ms)
{
    const Table *table = ticket->table;
    return table && (table->busy || (table->expected_writes > 0 && now_ms < ticket->ages_at_ms));
}

static void fill_lane(Scheduler *scheduler, LaneState *lane, int64_t now_ms)
{
    for (Ticket *ticket; lane->running < lane->slots && (ticket = next_ticket(lane, now_ms));) {
        if (must_wait_for_table(ticket, now_ms)) {
            g_sequence_remove(ticket->place);
            ticket->place = g_sequence_append(ticket->table->parked, ticket);
            continue;
        }
        take_out(ticket);
        set_running(scheduler, ticket, true, now_ms);
        g_ptr_array_add(scheduler->started, ticket->job);
    }
}

SchedulerActions scheduler_step(Scheduler *scheduler, int64_t now_ms)
{
    for (Ticket *due; (due = first_of(scheduler->alarms)) && due->alarm_at_ms <= now_ms;)
        place(scheduler, due, now_ms);
    g_ptr_array_set_size(scheduler->started, 0);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        fill_lane(scheduler, &scheduler->lanes[lane], now_ms);
    const Ticket *next = first_of(scheduler->alarms);
    return (SchedulerActions){scheduler->started, next ? next->alarm_at_ms : 0};
}
