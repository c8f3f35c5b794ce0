#pragma once
#include <event2/event.h>
#include <glib.h>

/* Posts JSON over HTTP from the event loop, which it never makes wait. It follows no redirect, uses no proxy,
 * and drops the bodies of answers. */
typedef struct Courier Courier;

/* `status` is 0 if no answer came. `outcome` says in words what happened. */
typedef void (*CourierReport)(void *owner, void *parcel, long status, const char *outcome);

Courier *courier_new(struct event_base *loop, CourierReport report, void *owner);
/* Drops what is under way, with no report. Accepts NULL. */
void courier_free(Courier *courier);

/* Copies the strings. One report follows, at a later turn of the loop. */
void courier_post(Courier *courier, const char *url, const char *idempotency_key, const char *body,
                  void *parcel);
