#include "analyzer/cli/options.h"

#include "common/text.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

enum { SMALLEST_MEMORY_BYTES = 16 << 20, MAX_DEPTH = 1000 };

const ManualEntry option_entries[OPTION_COUNT] = {
#define X(id, name, alias, usage, summary) {name, alias, usage, summary},
    OPTIONS(X)
#undef X
};

bool parse_size(const char *text, double *bytes) {
  static const char prefixes[] = "KMGT";
  char *unit;
  *bytes = strtod(text, &unit);
  if (!isdigit((unsigned char)*text) || !isfinite(*bytes)) return false;
  unit += strspn(unit, " ");
  const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
  if (prefix) *bytes = ldexp(*bytes, 10 * (int)(prefix - prefixes + 1));
  unit += prefix != NULL;
  return !*unit || strcasecmp(unit, "B") == 0 || (prefix && strcasecmp(unit, "iB") == 0);
}

static bool parse_number(OptionId id, const char *text, unsigned least, unsigned most, unsigned *number,
                         Error *error) {
  char *end;
  unsigned long long value = strtoull(text, &end, 10);
  *number = (unsigned)value;
  if (isdigit((unsigned char)*text) && !*end && value >= least && value <= most) return true;
  return error_set(error, "%s takes a number from %u to %u, not '%s'", option_entries[id].name, least, most,
                   text);
}

// Finds the value among those that the option's usage lists, which are in the order of their enum.
static bool parse_choice(OptionId id, const char *text, unsigned *index, Error *error) {
  const char *choice = option_entries[id].usage;
  assert(choice);
  for (*index = 0; *choice; ++*index) {
    size_t length = strcspn(choice, "|");
    if (strlen(text) == length && strncmp(text, choice, length) == 0) return true;
    choice += length + (choice[length] != '\0');
  }
  return error_set(error, "%s takes %s, not '%s'", option_entries[id].name, option_entries[id].usage, text);
}

static bool parse_memory(const char *text, uint64_t *memory_bytes, Error *error) {
  double bytes;
  if (!parse_size(text, &bytes) || bytes < SMALLEST_MEMORY_BYTES || bytes > 0x1p60) {
    return error_set(error, "--max-memory takes a size of at least 16M, such as 2G, not '%s'", text);
  }
  *memory_bytes = (uint64_t)bytes;
  return true;
}

bool options_set(Options *options, OptionId id, const char *value, Error *error) {
  unsigned number = 0;
  switch (id) {
  case OPTION_OUTPUT: options->heap.folder = value; break;
  case OPTION_FORMAT: return parse_choice(id, value, &options->format, error);
  case OPTION_BY: return parse_choice(id, value, &options->query.by, error);
  case OPTION_LIMIT:
    if (!parse_number(id, value, 0, UINT_MAX, &number, error)) return false;
    options->query.limit = number ? number : UINT_MAX;
    break;
  case OPTION_DEPTH: return parse_number(id, value, 1, MAX_DEPTH, &options->query.depth, error);
  case OPTION_VALUES: options->query.values = true; break;
  case OPTION_EXACT: options->query.exact = true; break;
  case OPTION_FAIL_IF: vec_push(&options->checks, value); break;
  case OPTION_SNAPSHOT: return parse_number(id, value, 1, UINT_MAX, &options->heap.snapshot, error);
  case OPTION_MAX_MEMORY: return parse_memory(value, &options->heap.memory_bytes, error);
  case OPTION_PORT: return parse_number(id, value, 0, UINT16_MAX, &options->port, error);
  case OPTION_HELP: options->manual_kind = "help"; break;
  case OPTION_VERSION: options->wants_version = true; break;
  default: options->manual_kind = value;
  }
  return true;
}

// Sets `*value` if it is joined to the name, as in --limit=5 and -n5.
static OptionId find_option(const char *word, const char **value) {
  size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
  *value = word[length] ? word + length + (word[length] == '=') : NULL;
  OptionId id = 0;
  for (; id < OPTION_COUNT; id++) {
    const char *name = word[1] == '-' ? option_entries[id].name : option_entries[id].alias;
    if (name && strlen(name) == length && strncmp(word, name, length) == 0) break;
  }
  return id;
}

bool options_parse(Options *options, const char *const *words, size_t count, Error *error) {
  bool options_ended = false;
  for (size_t i = 0; i < count; i++) {
    const char *word = words[i], *value;
    if (options_ended || word[0] != '-' || !word[1] ||
        text_starts_with(word, "-- ")) { // The last starts SQL.
      vec_push(&options->words, word);
      continue;
    }
    options_ended = text_equals(word, "--");
    if (options_ended) continue;
    OptionId id = find_option(word, &value);
    if (id == OPTION_COUNT) return error_set(error, "unknown option %s; see cjmat --help", word);
    const ManualEntry *entry = &option_entries[id];
    if (value && !entry->usage) return error_set(error, "%s takes no value", entry->name);
    if (!value && entry->usage && i + 1 == count)
      return error_set(error, "%s needs a value: %s", entry->name, entry->usage);
    if (!options_set(options, id, value ? value : entry->usage ? words[++i] : "", error)) return false;
  }
  return true;
}

void options_destroy(Options *options) {
  vec_destroy(&options->words);
  vec_destroy(&options->checks);
}
