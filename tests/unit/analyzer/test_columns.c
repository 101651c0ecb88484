#include "analyzer/store/tables.h"
#include "common/random.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

enum { COUNT = 3 * CHUNK_VALUES + 77 };

static uint64_t values[COUNT];

// Each block gets its own width, alignment and slope.
static void write_random_column(Database *database, const char *name) {
  Random random = {5};
  for (size_t first = 0; first < COUNT; first += BLOCK_VALUES) {
    unsigned bits = random_below(&random, 65), shift = random_below(&random, 4) * random_below(&random, 8);
    uint64_t base = random_next(&random) >> random_below(&random, 64);
    uint64_t slope =
        random_below(&random, 2) * (random_below(&random, 80000) - 40000) >> random_below(&random, 2) * 54;
    for (size_t i = first; i < MIN(first + BLOCK_VALUES, COUNT); i++) {
      values[i] = base + ((i * slope + (bits ? random_next(&random) >> (64 - bits) : 0)) << shift);
    }
  }
  require(database_create(database, scratch_path(name), true));
  tables_create(database);
  columns_write(database, &(pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER, 2,
                &(ColumnSource){COLUMN_ADDRESS, column_fill_u64, values, COUNT}, 1);
}

TEST(any_values_come_back_even_without_room_to_cache_them) {
  Database database;
  Columns columns;
  write_random_column(&database, "whole.db");
  columns_open(&columns, &database, 1);
  for (size_t i = 0; i < COUNT; i++) assert_int_equal(column_get(&columns, COLUMN_ADDRESS, i), values[i]);
  assert_int_equal(column_get(&columns, COLUMN_ADDRESS, 5), values[5]);
  assert_int_equal(column_get(&columns, COLUMN_ADDRESS, COUNT), 0);
  columns_close(&columns);
  assert_true(database_close(&database));
}

TEST(a_missing_chunk_fails_the_database) {
  Database database;
  Columns columns;
  write_random_column(&database, "moved.db");
  database_execute(&database, "DELETE FROM cj_chunks WHERE number = 0");
  columns_open(&columns, &database, GIB);
  assert_int_equal(column_get(&columns, COLUMN_ADDRESS, 5), 0);
  columns_close(&columns);
  assert_false(database_close(&database));
  assert_contains(database.error.message, "missing");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_values_come_back_even_without_room_to_cache_them),
      cmocka_unit_test(a_missing_chunk_fails_the_database),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
