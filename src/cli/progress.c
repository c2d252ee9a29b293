#include "cli/progress.h"

#include "base/process.h"
#include "io/source.h"
#include "store/progress.h"
#include "words/phrase.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { DELAY_MS = 1000, REDRAW_MS = 100, BAR_WIDTH = 30 };

static struct {
    pthread_t thread;
    int stop[2]; /* closing one end wakes the thread at once */
    bool running;
    uint64_t start, bytes;
} bar;

static void draw_keys(void) {
    double done = (double)hp_keys_scanned, all = (double)hp_keys_expected;
    fprintf(stderr, "\rreading %s%s%s keys\033[K", hp_count(done).at, all >= done ? " of " : "",
            all >= done ? hp_count(all).at : "");
}

static void draw(void) {
    double done = (double)(hp_source_bytes_read() - bar.start), all = (double)bar.bytes;
    if (done > all) {
        fprintf(stderr, "\rreading %s\033[K", hp_bytes(done).at);
        return;
    }
    char filled[BAR_WIDTH + 1] = {0};
    memset(filled, '=', all > 0 ? (size_t)(done / all * BAR_WIDTH) : 0);
    fprintf(stderr, "\rreading [%-*s] %s of %s\033[K", BAR_WIDTH, filled, hp_bytes(done).at,
            hp_bytes(all).at);
}

static void *animate(void *unused) {
    struct pollfd stop = {.fd = bar.stop[0], .events = POLLIN};
    bool drawn = false;
    for (int wait_ms = DELAY_MS; poll(&stop, 1, wait_ms) == 0; wait_ms = REDRAW_MS) {
        /* With no size and a terminal for input, someone may be pasting: keep out of the way. */
        if (!hp_keys_scanned && !bar.bytes && isatty(STDIN_FILENO))
            continue;
        (hp_keys_scanned ? draw_keys : draw)();
        drawn = true;
    }
    if (drawn)
        fputs("\r\033[K", stderr);
    return unused;
}

void cli_progress_start(uint64_t bytes) {
    if (!isatty(STDERR_FILENO) || !hp_private_pipe(bar.stop))
        return;
    bar.start = hp_source_bytes_read();
    bar.bytes = bytes;
    hp_keys_scanned = hp_keys_expected = 0;
    bar.running = pthread_create(&bar.thread, NULL, animate, NULL) == 0;
    if (!bar.running) {
        close(bar.stop[0]);
        close(bar.stop[1]);
    }
}

void cli_progress_stop(void) {
    if (!bar.running)
        return;
    close(bar.stop[1]);
    pthread_join(bar.thread, NULL);
    close(bar.stop[0]);
    bar.running = false;
}
