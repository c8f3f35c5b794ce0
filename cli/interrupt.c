#include "cli/interrupt.h"

#include <glib.h>
#include <signal.h>

static volatile sig_atomic_t requested;

static void on_signal(G_GNUC_UNUSED int number)
{
    requested = true;
}

void interrupt_catch(void)
{
    const struct sigaction once = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    (void)sigaction(SIGINT, &once, NULL);
    (void)sigaction(SIGTERM, &once, NULL);
    /* Under nohup a hang-up is to change nothing. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        (void)sigaction(SIGHUP, &once, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
}

bool interrupt_requested(void)
{
    return requested;
}
