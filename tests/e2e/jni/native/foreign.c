// Functions for tests/programs/newer/Foreign.java, with each way of passing values.
#include <pthread.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct Mixed {
  double real;
  long whole;
} Mixed;

typedef struct Large {
  long words[5];
} Large;

typedef double (*Many)(signed char, long, long, long, long, long, short, float, double, double, double,
                       double, double, double, double, float, int);

EXPORT Mixed swap_mixed(Mixed value) { return (Mixed){(double)value.whole, (long)value.real}; }

EXPORT Large reverse_large(Large value) {
  Large result;
  for (int i = 0; i < 5; i++) result.words[i] = value.words[4 - i];
  return result;
}

EXPORT double call_many(Many function) {
  return function(-1, 2, 3, 4, 5, 6, -7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17);
}
EXPORT double call_mixed(Mixed (*function)(Mixed)) {
  Mixed result = function((Mixed){2, 3});
  return result.real * 100 + (double)result.whole;
}

EXPORT void call_on_new_thread(void *(*function)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, NULL);
  pthread_join(thread, NULL);
}
