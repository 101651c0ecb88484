#include "debugger/target/target.h"

#include "common/text.h"
#include "debugger/target/events.h"

enum { MOST_OBJECTS_SEEN = 25000 };

static bool read_version(Target *target) {
  Reply reply = link_call(&target->link, JDWP_VM_VERSION);
  reply_string(&reply, &target->scratch);
  uint32_t major = reply_u32(&reply), minor = reply_u32(&reply);
  target->java_release = (int)(major == 1 ? minor : major);
  target->vm_version = reply_string(&reply, &target->permanent);
  target->vm_name = reply_string(&reply, &target->permanent);
  target->is_cjvm = text_equals(target->vm_name, "cjvm");
  return reply.ok;
}

Target *target_open(int socket, Error *error) {
  Target *target = xcalloc(1, sizeof *target);
  target->error = error;
  if (link_open(&target->link, socket, error) && read_version(target)) return target;
  target_close(target);
  return NULL;
}

void target_close(Target *target) {
  target_release(target);
  link_close(&target->link);
  vec_destroy(&target->events);
  vec_destroy(&target->listed_types);
  vec_destroy(&target->pinned);
  vec_destroy(&target->abandoned_calls);
  map_destroy(&target->kept);
  map_destroy(&target->types);
  name_index_destroy(&target->types_by_name);
  name_index_destroy(&target->types_by_file);
  map_destroy(&target->thread_numbers);
  arena_destroy(&target->permanent);
  free(target);
}

void target_release(Target *target) {
  map_destroy(&target->objects);
  map_destroy(&target->stacks);
  arena_destroy(&target->scratch);
  link_release(&target->link);
}

void target_forget_state(Target *target) {
  map_destroy(&target->objects);
  map_destroy(&target->stacks);
  target->listed_types.count = 0;
}

bool target_suspend(Target *target) {
  if (target->suspended) return true;
  target_forget_state(target);
  Reply reply = link_call(&target->link, JDWP_VM_SUSPEND);
  // A VM that is slow to answer will still obey.
  target->suspended = reply.ok || reply.code == JDWP_ERROR_INTERRUPT;
  return reply.ok;
}

void target_set_event_thread(Target *target, uint64_t thread) {
  target->event_thread = thread;
  target->can_end_calls = false;
}

bool target_resume(Target *target) {
  if (!target->suspended) return true;
  target_unpin_all(target);
  target_forget_state(target);
  target->suspended = false;
  target_set_event_thread(target, 0);
  return link_call(&target->link, JDWP_VM_RESUME).ok;
}

bool target_pin(Target *target, uint64_t object) {
  if (map_get(&target->kept, object)) return true;
  if (!link_ask(&target->link, JDWP_OBJECT_DISABLE_COLLECTION, object).ok) return false;
  target_release_later(target, object);
  return true;
}

void target_release_later(Target *target, uint64_t object) {
  if (!map_get(&target->kept, object)) vec_push(&target->pinned, object);
}

void target_unpin_all(Target *target) {
  vec_each (object, &target->pinned) link_ask(&target->link, JDWP_OBJECT_ENABLE_COLLECTION, *object);
  target->pinned.count = 0;
}

bool target_keep(Target *target, uint64_t object) {
  // Some VMs count pins and some do not, so no temporary pin may be released later.
  for (size_t i = target->pinned.count; i--;)
    if (target->pinned.items[i] == object) vec_remove(&target->pinned, i);
  map_put(&target->kept, object, target);
  return link_ask(&target->link, JDWP_OBJECT_DISABLE_COLLECTION, object).ok;
}

bool target_has_seen_many(const Target *target) { return target->link.mentions.count > MOST_OBJECTS_SEEN; }

void target_dispose_objects(Target *target, const Ids *in_use) {
  Link *link = &target->link;
  vec_each (object, in_use) map_remove(&link->mentions, *object);
  vec_each (object, &target->pinned) map_remove(&link->mentions, *object);
  map_each (kept, &target->kept) map_remove(&link->mentions, kept->key);
  vec_each (event, &target->events) {
    map_remove(&link->mentions, event->object.object);
    map_remove(&link->mentions, event->value.object);
  }
  Ticket ticket = link_begin(link, JDWP_VM_DISPOSE_OBJECTS);
  link_put_u32(link, link->mentions.count);
  map_each (entry, &link->mentions) {
    link_put_id(link, ID_OBJECT, entry->key);
    link_put_u32(link, (uintptr_t)entry->value);
  }
  map_destroy(&link->mentions);
  link_await(link, ticket);
}

bool target_require_cjvm(Target *target, const char *feature) {
  return target->is_cjvm ||
         error_set(target->error, "%s needs cjvm, and this program runs on %s", feature, target->vm_name);
}
