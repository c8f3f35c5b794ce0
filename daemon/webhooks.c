#include "daemon/webhooks.h"

#include "daemon/active_update.h"
#include "daemon/courier.h"
#include "daemon/destination.h"
#include "daemon/duty.h"
#include "daemon/log.h"
#include "daemon/metrics.h"
#include "daemon/pace.h"
#include "daemon/step.h"
#include "storage/deliveries.h"

enum {
    AT_ONCE = 16,
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 10 * 60 * 1000,
    TRIES_MAX = 150, /* about a day */
    ERRORS_SENT = 10,
    ERROR_LENGTH_MAX = 2000,
};

struct Webhooks {
    Daemon *daemon;
    Duty *duty;
    Courier *courier;      /* NULL until it is needed */
    GHashTable *under_way; /* a URL to its delivery */
};

static void add_warning(Daemon *daemon, const cJSON *body, const char *url, const char *status,
                        const char *why)
{
    g_autofree char *origin = destination_origin(url);
    g_autofree char *message = g_strdup_printf("The webhook at %s is %s: %s", origin, status, why);
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "status", status);
    json_add_string(details, "destination", origin);
    const EventOrigin source = {json_string(body, "pipeline_id"), json_string(body, "pipeline_name"),
                                json_string(body, "update_id")};
    log_warning("%s: %s", source.pipeline_name, message);
    step_add_event(daemon, &(Event){source, "webhook_progress", "WARN", message, details});
}

static void give_up(Daemon *daemon, const cJSON *delivery, const char *why)
{
    deliveries_remove(daemon->db, json_int(delivery, "id"));
    add_warning(daemon, json_get(delivery, "body"), json_string(delivery, "url"), "DROPPED", why);
    metrics_count_webhook(daemon, "dropped");
    duty_wake(daemon->webhooks->duty);
}

static bool may_pass(long status)
{
    return status < 200 || status == 408 || status == 429 || status >= 500;
}

static void take_report(void *owner, void *parcel, long status, const char *outcome)
{
    Webhooks *webhooks = owner;
    Daemon *daemon = webhooks->daemon;
    const cJSON *delivery = parcel;
    int tries = (int)json_int(delivery, "tries");
    step_begin(daemon);
    if (status / 100 == 2) {
        deliveries_remove(daemon->db, json_int(delivery, "id"));
        metrics_count_webhook(daemon, "delivered");
    } else if (!may_pass(status) || tries + 1 >= TRIES_MAX) {
        give_up(daemon, delivery, outcome);
    } else {
        deliveries_put_off(daemon->db, json_int(delivery, "id"),
                           daemon->now_ms + pace_back_off(FIRST_RETRY_MS, tries, LONGEST_RETRY_MS));
        metrics_count_webhook(daemon, "retried");
        if (tries == 0)
            add_warning(daemon, json_get(delivery, "body"), json_string(delivery, "url"), "RETRYING",
                        outcome);
    }
    (void)step_end(daemon, NULL);
    g_hash_table_remove(webhooks->under_way, json_string(delivery, "url"));
    duty_wake(webhooks->duty);
}

static void send_delivery(Webhooks *webhooks, const cJSON *delivery)
{
    Daemon *daemon = webhooks->daemon;
    g_autoptr(GError) error = NULL;
    /* The list may have changed since the spec was checked. */
    if (!destination_check(daemon->options.allowed_webhooks, json_string(delivery, "url"), &error)) {
        give_up(daemon, delivery, error->message);
        return;
    }
    if (!webhooks->courier)
        webhooks->courier = courier_new(daemon->loop, take_report, webhooks);
    cJSON *parcel = cJSON_Duplicate(delivery, true);
    const char *url = json_string(parcel, "url");
    g_hash_table_insert(webhooks->under_way, (char *)url, parcel);
    g_autofree char *printed = json_print(json_get(parcel, "body"));
    g_autofree char *body = g_utf8_make_valid(printed, -1);
    courier_post(webhooks->courier, url, json_string(parcel, "uuid"), body, parcel);
}

static int64_t send_due(Daemon *daemon)
{
    Webhooks *webhooks = daemon->webhooks;
    g_autoptr(cJSON) deliveries = deliveries_next(daemon->db);
    int64_t next_ms = 0;
    const cJSON *delivery;
    cJSON_ArrayForEach (delivery, deliveries) {
        if (g_hash_table_contains(webhooks->under_way, json_string(delivery, "url")))
            continue;
        int64_t delay_ms = json_int(delivery, "due_ms") - daemon->now_ms;
        /* A longer delay than any that is given means that the clock was set back. */
        if (delay_ms > 0 && delay_ms <= LONGEST_RETRY_MS)
            next_ms = next_ms ?: daemon->now_ms + delay_ms;
        else if (g_hash_table_size(webhooks->under_way) < AT_ONCE)
            send_delivery(webhooks, delivery);
    }
    return next_ms;
}

Webhooks *webhooks_new(Daemon *daemon)
{
    Webhooks *webhooks = g_new(Webhooks, 1);
    *webhooks = (Webhooks){
        daemon, duty_new(daemon, send_due),
        .under_way = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)cJSON_Delete)};
    return webhooks;
}

void webhooks_free(Webhooks *webhooks)
{
    if (!webhooks)
        return;
    courier_free(webhooks->courier);
    duty_free(webhooks->duty);
    g_hash_table_unref(webhooks->under_way);
    g_free(webhooks);
}

static bool asks_for(const cJSON *notification, const char *alert, const char *other_alert)
{
    const cJSON *wanted;
    cJSON_ArrayForEach (wanted, json_get(notification, "alerts"))
        if (g_str_equal(wanted->valuestring, alert) || g_strcmp0(wanted->valuestring, other_alert) == 0)
            return true;
    return false;
}

/* Once for each URL that asks for the body's alert, or for `other_alert`, which may be NULL. */
static void enqueue(const Update *update, const cJSON *body, const char *other_alert)
{
    Daemon *daemon = update->daemon;
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *notification, *url;
    cJSON_ArrayForEach (notification, json_get(json_get(update->record, "config"), "notifications")) {
        if (!asks_for(notification, json_string(body, "alert"), other_alert))
            continue;
        cJSON_ArrayForEach (url, json_get(notification, "webhook_urls")) {
            if (g_hash_table_add(told, url->valuestring) &&
                deliveries_add(daemon->db, update->origin.pipeline_id, url->valuestring, body,
                               daemon->now_ms)) {
                add_warning(daemon, body, url->valuestring, "DROPPED",
                            "too many calls wait, so an old one went");
                metrics_count_webhook(daemon, "dropped");
            }
            duty_wake(daemon->webhooks->duty);
        }
    }
}

static cJSON *new_body(const Update *update, const char *alert)
{
    cJSON *body = cJSON_CreateObject();
    json_add_string(body, "alert", alert);
    json_add_string(body, "pipeline_id", update->origin.pipeline_id);
    json_add_string(body, "pipeline_name", update->origin.pipeline_name);
    json_add_string(body, "update_id", update->origin.update_uuid);
    json_add_string(body, "state", update->state);
    json_add_string(body, "cause", json_string(update->record, "cause"));
    json_add_int(body, "creation_time", json_int(update->record, "creation_time"));
    json_add_int(body, "time", update->daemon->now_ms);
    cJSON_AddArrayToObject(body, "errors");
    return body;
}

static void add_error(cJSON *body, const char *message)
{
    g_autofree char *start = g_strndup(message, ERROR_LENGTH_MAX);
    if (cJSON_GetArraySize(json_get(body, "errors")) < ERRORS_SENT)
        cJSON_AddItemToArray(json_get(body, "errors"), cJSON_CreateString(start));
}

void webhooks_note_end(const Update *update, bool will_retry)
{
    bool failed = g_str_equal(update->state, "FAILED");
    if (g_str_equal(update->state, "CANCELED") || json_bool(update->record, "validate_only"))
        return;
    const char *failure = will_retry ? ALERT_FAILURE : ALERT_FATAL_FAILURE;
    g_autoptr(cJSON) body = new_body(update, failed ? failure : ALERT_SUCCESS);
    const cJSON *message;
    cJSON_ArrayForEach (message, update->errors)
        add_error(body, message->valuestring);
    enqueue(update, body, failed ? ALERT_FAILURE : NULL);
}

void webhooks_note_flow_failure(const Update *update, const char *flow, const char *message)
{
    g_autoptr(cJSON) body = new_body(update, ALERT_FLOW_FAILURE);
    json_add_string(body, "flow", flow);
    add_error(body, message);
    enqueue(update, body, NULL);
}
