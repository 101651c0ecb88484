#include "vm/classes/dynamic.h"

#include "vm/classes/access_control.h"
#include "vm/classes/linkage_error.h"
#include "vm/classes/loader.h"
#include "vm/classes/polymorphic.h"
#include "vm/heap/heap.h"
#include "vm/runtime/call.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/release.h"
#include "vm/runtime/strings.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"

// A Handle for the result of a call that may have thrown; NULL if it did.
static Handle checked(Thread *t, Object *result) { return t->exception ? NULL : handle_new(t, result); }

static Class *load_accessible(Thread *t, const Class *from, const char *descriptor) {
  Class *cls = class_load_descriptor(t, from->loader, descriptor);
  return cls && check_package_access(t, from->loader, from, cls) && check_class_access(t, from, cls) ? cls
                                                                                                     : NULL;
}

// JVMS 5.4.3.5.
static Object *method_type_new(Thread *t, const Class *from, const Symbol *descriptor) {
  HANDLE_SCOPE(t);
  int32_t count = 0;
  const char *at = descriptor->text + 1;
  for (; *at != ')'; at = descriptor_next(at)) count++;
  Class *class_array = class_array_of(t, known.Class);
  Handle parameters = class_array ? checked(t, heap_allocate_array(t, class_array, count)) : NULL;
  if (!parameters) return NULL;
  at = descriptor->text + 1;
  for (int32_t i = 0; i < count; i++, at = descriptor_next(at)) {
    const Class *parameter = load_accessible(t, from, at);
    if (!parameter) return NULL;
    array_set_ref(*parameters, i, class_mirror(parameter));
  }
  const Class *result = load_accessible(t, from, at + 1);
  if (!result) return NULL;
  return call_static_named(t, NATIVES, "findMethodHandleType",
                           "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;", result->mirror, parameters)
      .ref;
}

// The name and type of a member, dynamic constant or call site: a String, and a MethodType or Class.
typedef struct NameAndType {
  Handle name, type;
} NameAndType;

static bool resolve_name_and_type(Thread *t, const ConstantPool *pool, uint32_t index, NameAndType *out) {
  const Symbol *descriptor = pool_member_descriptor(pool, index);
  if (descriptor->text[0] == '(') {
    out->type = checked(t, method_type_new(t, pool->holder, descriptor));
  } else {
    const Class *cls = load_accessible(t, pool->holder, descriptor->text);
    out->type = cls ? cls->mirror : NULL;
  }
  out->name = out->type ? checked(t, string_intern_symbol(t, pool_member_name(pool, index))) : NULL;
  return out->name;
}

static Object *method_handle_new(Thread *t, ConstantPool *pool, uint32_t index) {
  uint32_t member = constant_handle_member(&pool->constants, index);
  const Class *named = resolve_class(t, pool, pool_member_class(pool, member));
  if (!named) return NULL;
  uint8_t tag = pool_tag(pool, member);
  if (tag != CONSTANT_Fieldref && (tag == CONSTANT_InterfaceMethodref) != class_is_interface(named)) {
    const char *kinds[] = {"CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"};
    throw_linkage(t, "IncompatibleClassChangeError",
                  "Inconsistent constant pool data in classfile for class %S. Method '%D' at index %u is %s "
                  "and should be %s",
                  named->name, named, pool_member_name(pool, member), pool_member_descriptor(pool, member),
                  index, kinds[!class_is_interface(named)], kinds[class_is_interface(named)]);
    return NULL;
  }
  NameAndType wanted;
  if (!resolve_name_and_type(t, pool, member, &wanted)) return NULL;
  return call_static_named(t, NATIVES, "linkMethodHandleConstant",
                           "(" CLASS "I" CLASS STRING OBJECT ")Ljava/lang/invoke/MethodHandle;",
                           pool->holder->mirror, constant_handle_kind(&pool->constants, index), named->mirror,
                           wanted.name, wanted.type)
      .ref;
}

const uint8_t *pool_bootstrap_entry(ConstantPool *pool, uint32_t index) {
  const uint8_t *table = pool->bootstrap_methods.data;
  const uint32_t *offsets = load_acquire(&pool->bootstrap_offsets);
  if (!offsets) {
    uint32_t count = load_be16(table), *found = loader_alloc(pool->holder->owner, count * sizeof *found);
    for (uint32_t i = 0, at = 2; i < count; i++, at += 4 + 2 * load_be16(table + at + 2)) found[i] = at;
    store_release(&pool->bootstrap_offsets, offsets = found);
  }
  return table + offsets[constant_first(&pool->constants, index)];
}

// A primitive comes in a new box. Check t->exception, since the constant may be null.
static Object *resolve_constant_boxed(Thread *t, ConstantPool *pool, uint32_t index) {
  Constant constant;
  if (!resolve_constant(t, pool, index, &constant)) return NULL;
  BasicType type = pool_constant_type(pool, index);
  return type == TYPE_REF ? handle_get(constant.handle) : box_new(t, type, constant.value);
}

// The library takes null for no arguments, a single one by itself unless that would be ambiguous, and else an
// array.
static Handle resolve_static_arguments(Thread *t, ConstantPool *pool, const uint8_t *entry) {
  int32_t count = load_be16(entry + 2);
  if (!count) return handle_new(t, NULL);
  Handle arguments = checked(t, heap_allocate_array(t, known.ObjectArray, count));
  for (size_t i = 0; arguments && i < (size_t)count; i++) {
    Object *argument = resolve_constant_boxed(t, pool, load_be16(entry + 4 + 2 * i));
    if (t->exception) return NULL;
    if (count == 1 && argument && !class_is_array(object_class(argument))) return handle_new(t, argument);
    array_set_ref(*arguments, i, argument);
  }
  return arguments;
}

typedef struct Bootstrap {
  Constant method;
  NameAndType wanted;
  Handle arguments;
} Bootstrap;

static bool resolve_bootstrap(Thread *t, ConstantPool *pool, uint32_t index, Bootstrap *bootstrap) {
  const uint8_t *entry = pool_bootstrap_entry(pool, index);
  // A dynamic constant may be its own argument.
  if (!stack_has_room(t) || !resolve_constant(t, pool, load_be16(entry), &bootstrap->method) ||
      !resolve_name_and_type(t, pool, index, &bootstrap->wanted))
    return false;
  return (bootstrap->arguments = resolve_static_arguments(t, pool, entry));
}

static void wrap_bootstrap_exception(Thread *t) {
  if (t->exception && !object_is_a(t->exception, known.Error))
    throw_wrapping(t, JAVA_LANG "BootstrapMethodError", "bootstrap method initialization exception");
}

static Object *dynamic_constant_new(Thread *t, ConstantPool *pool, uint32_t index) {
  Bootstrap b;
  if (!resolve_bootstrap(t, pool, index, &b)) return NULL;
  Handle caller = pool->holder->mirror;
  if (jdk_release->links_with_pool_index)
    return call_static_named(t, NATIVES, "linkDynamicConstant",
                             "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT ")" OBJECT, caller, index,
                             b.method.handle, b.wanted.name, b.wanted.type, b.arguments)
        .ref;
  return call_static_named(t, NATIVES, "linkDynamicConstant",
                           "(" OBJECT OBJECT OBJECT OBJECT OBJECT ")" OBJECT, caller, b.method.handle,
                           b.wanted.name, b.wanted.type, b.arguments)
      .ref;
}

static Object *constant_object_new(Thread *t, ConstantPool *pool, uint32_t index) {
  switch (pool_tag(pool, index)) {
  case CONSTANT_String:
    return string_intern_symbol(t, pool_utf8(pool, constant_first(&pool->constants, index)));
  case CONSTANT_MethodType:
    return method_type_new(t, pool->holder, pool_utf8(pool, constant_first(&pool->constants, index)));
  case CONSTANT_MethodHandle: return method_handle_new(t, pool, index);
  default: {
    Object *object = dynamic_constant_new(t, pool, index);
    wrap_bootstrap_exception(t);
    return object;
  }
  }
}

static Constant *constant_new(Thread *t, ConstantPool *pool, uint32_t index) {
  HANDLE_SCOPE(t);
  Object *object = constant_object_new(t, pool, index);
  if (t->exception) return NULL;
  Constant *constant = loader_alloc(pool->holder->owner, sizeof *constant);
  if (pool_constant_type(pool, index) == TYPE_REF)
    constant->handle = loader_keep(pool->holder->owner, object);
  else
    box_read(object, &constant->value);
  return constant;
}

bool resolve_constant(Thread *t, ConstantPool *pool, uint32_t index, Constant *constant) {
  *constant = (Constant){0};
  if (pool_number(pool, index, &constant->value)) return true;
  if (pool_tag(pool, index) == CONSTANT_Class) {
    const Class *cls = resolve_class(t, pool, index);
    if (cls) constant->handle = cls->mirror;
    return cls;
  }
  uint32_t slot = pool_slot(pool, index);
  if (slot & SLOT_FAILED) return failure_throw(t, slot);
  const Constant *resolved = slot_address(slot);
  if (!resolved && t) resolved = pool_settle_result(t, pool, index, constant_new(t, pool, index));
  if (resolved) *constant = *resolved;
  return resolved;
}

bool peek_constant(ConstantPool *pool, uint32_t index, Constant *constant) {
  return resolve_constant(NULL, pool, index, constant);
}

// Takes what the library linked: the invoker's MemberName, and an array that may hold an appendix.
static bool fill_site(Thread *t, Loader *owner, CallSite *site, Object *member_name, Handle appendix_box) {
  if (t->exception) return false;
  Method *invoker = member_name_method(member_name);
  if (!invoker->holder->owner->permanent) loader_keep(owner, class_mirror(invoker->holder));
  if (!class_initialize(t, invoker->holder)) return false;
  site->invoker = invoker;
  if (array_ref(*appendix_box, 0)) site->appendix = loader_keep(owner, array_ref(*appendix_box, 0));
  return true;
}

const CallSite *link_polymorphic_call(Thread *t, ConstantPool *pool, uint32_t index, const Method *declared) {
  if (!t) return NULL;
  HANDLE_SCOPE(t);
  NameAndType wanted;
  if (!resolve_name_and_type(t, pool, index, &wanted)) return NULL;
  Handle box = checked(t, heap_allocate_array(t, known.ObjectArray, 1));
  if (!box) return NULL;
  Object *invoker =
      call_static_named(t, NATIVES, "linkMethod",
                        "(" CLASS "I" CLASS STRING OBJECT "[" OBJECT ")" MEMBER_NAME, pool->holder->mirror,
                        REF_invokeVirtual, declared->holder->mirror, wanted.name, wanted.type, box)
          .ref;
  CallSite *site = loader_alloc(pool->holder->owner, sizeof *site);
  if (!fill_site(t, pool->holder->owner, site, invoker, box)) return NULL;
  return slot_address(pool_settle(pool, index, slot_of(site) | SLOT_CALL_SITE));
}

static bool bootstrap_site(Thread *t, ConstantPool *pool, uint32_t index, CallSite *site) {
  HANDLE_SCOPE(t);
  Bootstrap b;
  if (!resolve_bootstrap(t, pool, index, &b)) return false;
  Handle caller = pool->holder->mirror, box = checked(t, heap_allocate_array(t, known.ObjectArray, 1));
  if (!box) return false;
  Value invoker =
      jdk_release->links_with_pool_index
          ? call_static_named(t, NATIVES, "linkCallSite",
                              "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT "[" OBJECT ")" MEMBER_NAME, caller,
                              index, b.method.handle, b.wanted.name, b.wanted.type, b.arguments, box)
          : call_static_named(t, NATIVES, "linkCallSite",
                              "(" OBJECT OBJECT OBJECT OBJECT OBJECT "[" OBJECT ")" MEMBER_NAME, caller,
                              b.method.handle, b.wanted.name, b.wanted.type, b.arguments, box);
  return fill_site(t, pool->holder->owner, site, invoker.ref, box);
}

static const CallSite *find_site(uint32_t slot, const uint8_t *instruction) {
  const CallSite *site = slot_address(slot);
  while (site && site->instruction != instruction) site = site->next;
  return site;
}

// Returns the site of whichever thread came first.
static const CallSite *install_site(ConstantPool *pool, uint32_t index, CallSite *site) {
  uint32_t slot = pool_slot(pool, index);
  do {
    const CallSite *winner = find_site(slot, site->instruction);
    if (winner) return winner;
    site->next = slot_address(slot);
  } while (!compare_exchange(&pool->slots[index], &slot, slot_of(site)));
  return site;
}

const CallSite *link_dynamic_call(Thread *t, const Method *caller, const Bytecode *instruction) {
  ConstantPool *pool = caller->pool;
  const CallSite *site = find_site(pool_slot(pool, instruction->index), caller->code + instruction->bci);
  if (!site) {
    if (!t) return NULL;
    CallSite *mine = loader_alloc(pool->holder->owner, sizeof *mine);
    mine->instruction = caller->code + instruction->bci;
    if (!bootstrap_site(t, pool, instruction->index, mine)) {
      wrap_bootstrap_exception(t);
      if (!(mine->failure = failure_record(t, pool))) return NULL;
    }
    site = install_site(pool, instruction->index, mine);
    if (site == mine) return site->invoker ? site : NULL;
    t->exception = NULL;
  }
  if (!site->invoker) failure_throw(t, site->failure);
  return site->invoker ? site : NULL;
}
