#include "analyzer/cli/meter.h"

#include "common/clock.h"
#include "common/parallel.h"

#include <stdio.h>
#include <unistd.h>

enum { TICK_MILLIS = 200, BAR_CHARACTERS = 20 };

typedef struct Meter {
  Progress progress;
  sem_t done;
} Meter;

static void draw(const Progress *progress, const char *stage, double seconds) {
  double from = progress->from_percent, to = progress->to_percent, steps = (double)progress->steps;
  double percent = from + (to - from) * (steps ? MIN((double)progress->steps_done / steps, 1) : 0);
  int filled = (int)(percent * BAR_CHARACTERS / 100);
  fprintf(stderr, "\r[%.*s%*s] %2.0f%% %s", filled, "####################", BAR_CHARACTERS - filled, "",
          percent, stage);
  double left = percent < 5 ? -1 : seconds * (100 - percent) / percent;
  if (left >= 0)
    fprintf(stderr, left < 120 ? ", about %.0f s left" : ", about %.0f min left",
            left < 120 ? left + 0.5 : left / 60);
  fputs("\033[K", stderr);
}

static void *run_meter(void *context) {
  Meter *meter = context;
  int64_t start = monotonic_nanos();
  bool drawn = false;
  while (!wait_millis(&meter->done, TICK_MILLIS)) {
    const char *stage = meter->progress.stage;
    if (!meter->progress.to_percent) start = monotonic_nanos(); // Unpacking says nothing about the rest.
    if (stage) draw(&meter->progress, stage, (double)(monotonic_nanos() - start) / NANOS_PER_SECOND);
    drawn |= stage != NULL;
  }
  if (drawn) fputs("\r\033[K", stderr);
  return NULL;
}

Analysis *open_with_meter(HeapOptions options, Error *error) {
  Meter meter = {0};
  sem_init(&meter.done, 0, 0);
  options.progress = &meter.progress;
  pthread_t thread;
  bool shown = isatty(STDERR_FILENO) && pthread_create(&thread, NULL, run_meter, &meter) == 0;
  Analysis *analysis = analysis_open(&options, error);
  sem_post(&meter.done);
  if (shown) pthread_join(thread, NULL);
  sem_destroy(&meter.done);
  if (analysis && analysis->heap->kept_older_database)
    fputs("cjmat: heap.db has been rebuilt; the old one, with your changes, is heap-format-2.db beside it\n",
          stderr);
  return analysis;
}
