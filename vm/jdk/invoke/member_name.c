#include "vm/jdk/invoke/member_name.h"

#include "vm/classes/access_control.h"
#include "vm/classes/dispatch.h"
#include "vm/classes/linkage.h"
#include "vm/classes/polymorphic.h"
#include "vm/heap/heap.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/library.h"
#include "vm/jdk/reflect/members.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/frames.h"
#include "vm/runtime/handles.h"
#include "vm/runtime/strings.h"

// The mode of MethodHandles.publicLookup, whose class is only nominal.
enum { LOOKUP_UNCONDITIONAL = 0x20 };

static int32_t flags_of(const Object *member_name) {
  return field_int(member_name, OFFSET(MemberName, flags));
}
static ReferenceKind kind_of(const Object *member_name) {
  return flags_of(member_name) >> MEMBER_KIND_SHIFT & 15;
}
static Field *field_of(const Object *member_name) {
  return (Field *)field_long(member_name, OFFSET(MemberName, vmindex));
}

static int32_t flags_for_kind(const Method *method, ReferenceKind kind) {
  return method->access | (int32_t)kind << MEMBER_KIND_SHIFT |
         (method->name == SYM("<init>") ? MEMBER_IS_CONSTRUCTOR : MEMBER_IS_METHOD) |
         (method->flags & METHOD_CALLER_SENSITIVE ? MEMBER_CALLER_SENSITIVE : 0);
}

int32_t member_name_flags(const Method *method, bool dispatches) {
  if (!dispatches)
    return flags_for_kind(method, method_is_static(method) ? REF_invokeStatic : REF_invokeSpecial);
  return flags_for_kind(method, class_is_interface(method->holder) ? REF_invokeInterface : REF_invokeVirtual);
}

Object *resolved_method_name_new(Thread *t, Method *method) {
  Object *resolved = heap_allocate(t, known.ResolvedMethodName);
  if (!resolved) return NULL;
  field_set_long(resolved, OFFSET(ResolvedMethodName, vmtarget), (intptr_t)method);
  field_set_ref(resolved, OFFSET(ResolvedMethodName, vmholder), class_mirror(method->holder));
  return resolved;
}

static bool set_method(Thread *t, Handle member_name, Method *method, const Class *shown_holder,
                       int32_t member_flags) {
  Object *resolved = resolved_method_name_new(t, method);
  if (!resolved) return false;
  field_set_ref(*member_name, OFFSET(MemberName, method), resolved);
  field_set_ref(*member_name, OFFSET(MemberName, clazz), class_mirror(shown_holder));
  field_set_int(*member_name, OFFSET(MemberName, flags), member_flags);
  return true;
}

bool member_name_set_method(Thread *t, Handle member_name, Method *method) {
  return set_method(t, member_name, method, method->holder,
                    member_name_flags(method, !method_binds_statically(method)));
}

static void set_field(Object *member_name, const Field *field, bool writes) {
  ReferenceKind kind = field_is_static(field) ? (writes ? REF_putStatic : REF_getStatic)
                                              : (writes ? REF_putField : REF_getField);
  field_set_long(member_name, OFFSET(MemberName, vmindex), (intptr_t)field);
  field_set_ref(member_name, OFFSET(MemberName, clazz), class_mirror(field->holder));
  field_set_int(member_name, OFFSET(MemberName, flags),
                field->access | (int32_t)kind << MEMBER_KIND_SHIFT | MEMBER_IS_FIELD |
                    (field_is_trusted_final(field) ? MEMBER_TRUSTED_FINAL : 0));
}

// init(MemberName self, Object reflected). A signature-polymorphic method is left for the library to
// describe.
static Value init(Thread *t, Value *args) {
  if (!args[0].ref || !args[1].ref) return throw_null_pointer(t), NO_VALUE;
  if (object_class(args[1].ref)->name == SYM("java/lang/reflect/Field")) {
    set_field(args[0].ref, reflect_to_field(args[1].ref), false);
  } else {
    Method *method = reflect_to_method(args[1].ref);
    if (!method_is_polymorphic(method)) member_name_set_method(t, &args[0].ref, method);
  }
  return NO_VALUE;
}

static bool expand_as(Thread *t, Handle member_name, const Symbol *name, const Symbol *descriptor) {
  return (GET_REF(*member_name, name) || PUT_REF(t, member_name, name, string_intern_symbol(t, name))) &&
         (GET_REF(*member_name, type) || PUT_REF(t, member_name, type, string_intern_symbol(t, descriptor)));
}

// Fills in a missing name and type, the type as a descriptor.
static Value expand(Thread *t, Value *args) {
  Object *member_name = args[0].ref;
  if ((flags_of(member_name) & MEMBER_IS_FIELD) && field_of(member_name)) {
    expand_as(t, &args[0].ref, field_of(member_name)->name, field_of(member_name)->descriptor);
  } else if (field_ref(member_name, OFFSET(MemberName, method))) {
    const Method *method = member_name_method(member_name);
    if (!GET_REF(member_name, clazz)) SET_REF(member_name, clazz, class_mirror(method->holder));
    expand_as(t, &args[0].ref, method->name, method->descriptor);
  } else {
    throw_new(t, JAVA_LANG "InternalError", "nothing to expand");
  }
  return NO_VALUE;
}

static void append_descriptor(Buffer *out, const Object *mirror) {
  const Class *cls = class_of_mirror(mirror);
  if (class_is_primitive(cls)) return buffer_u8(out, cls->element_type);
  if (!class_is_array(cls)) buffer_u8(out, 'L');
  buffer_append(out, cls->name->text, cls->name->length);
  if (!class_is_array(cls)) buffer_u8(out, ';');
}

// MemberName.type is a descriptor, a Class or a MethodType.
static const Symbol *descriptor_of(const Object *type) {
  if (object_class(type) == known.String) return string_to_symbol(type);
  Buffer text = {0};
  if (object_class(type) == known.Class) {
    append_descriptor(&text, type);
  } else {
    const Object *parameters = GET_REF(type, ptypes);
    buffer_u8(&text, '(');
    for (int32_t i = 0; i < array_length(parameters); i++) append_descriptor(&text, array_ref(parameters, i));
    buffer_u8(&text, ')');
    append_descriptor(&text, GET_REF(type, rtype));
  }
  const Symbol *descriptor = symbol_intern(text.data, text.length);
  buffer_destroy(&text);
  return descriptor;
}

static bool resolve_as_field(Thread *t, Handle member_name, MemberReference *reference) {
  reference->skip_access = true; // The library checks it.
  const Field *field = link_field(t, reference);
  if (field)
    set_field(*member_name, field,
              kind_of(*member_name) == REF_putField || kind_of(*member_name) == REF_putStatic);
  return field;
}

static bool resolve_as_method(Thread *t, Handle member_name, const MemberReference *reference) {
  ReferenceKind kind = kind_of(*member_name);
  if (flags_of(*member_name) & MEMBER_IS_CONSTRUCTOR) kind = REF_invokeSpecial;
  bool dispatches = kind == REF_invokeVirtual || kind == REF_invokeInterface;
  Method *method = link_method(
      t, reference, dispatches ? kind == REF_invokeInterface : class_is_interface(reference->named));
  if (!method || !(method = link_invocation(t, reference, method, kind))) return false;
  // These need an appendix, so the library makes its own handles for them.
  if (method_is_polymorphic(method)) return false;
  if (!dispatches || method_binds_statically(method))
    return set_method(t, member_name, method, method->holder, member_name_flags(method, false));
  // An interface's method that is called through a class counts as that class's.
  if (kind == REF_invokeVirtual && class_is_interface(method->holder))
    return set_method(t, member_name, method, reference->named, flags_for_kind(method, kind));
  return member_name_set_method(t, member_name, method);
}

// Returns false, perhaps with no exception, if there is no such member.
static bool resolve_member(Thread *t, Handle member_name, Class *caller, int32_t lookup_mode) {
  const Object *clazz = field_ref(*member_name, OFFSET(MemberName, clazz));
  const Object *name = field_ref(*member_name, OFFSET(MemberName, name));
  const Object *type = field_ref(*member_name, OFFSET(MemberName, type));
  if (!clazz || !name || !type)
    return throw_new(t, JAVA_LANG "IllegalArgumentException", "nothing to resolve");
  MemberReference reference = {class_of_mirror(clazz), string_to_symbol(name), descriptor_of(type), caller,
                               .skip_constraints = lookup_mode & LOOKUP_UNCONDITIONAL};
  bool is_constructor = flags_of(*member_name) & MEMBER_IS_CONSTRUCTOR;
  if (class_is_primitive(reference.named) || reference.name == SYM("<clinit>")) return false;
  if (class_is_array(reference.named)) reference.named = known.Object;
  if (!class_link(t, reference.named)) return false;
  if (flags_of(*member_name) & MEMBER_IS_FIELD) return resolve_as_field(t, member_name, &reference);
  return is_constructor == (reference.name == SYM("<init>")) && resolve_as_method(t, member_name, &reference);
}

// resolve(MemberName self, Class<?> caller, int lookupMode, boolean speculative). The caller is null for the
// library's own lookups.
static Value resolve(Thread *t, Value *args) {
  Handle member_name = &args[0].ref;
  if (field_ref(*member_name, OFFSET(MemberName, method)) || field_of(*member_name)) return args[0];
  if (resolve_member(t, member_name, args[1].ref ? class_of_mirror(args[1].ref) : NULL, args[2].i))
    return args[0];
  if (args[3].i && (!t->exception || exception_pending_is(t, JAVA_LANG "LinkageError")))
    t->exception = NULL;
  else if (!t->exception && (flags_of(*member_name) & MEMBER_IS_FIELD))
    throw_new(t, JAVA_LANG "NoSuchFieldError", "field resolution failed");
  else if (!t->exception)
    throw_new(t, JAVA_LANG "NoSuchMethodError", "method resolution failed");
  return NO_VALUE;
}

static const Field *resolved_field(Thread *t, const Object *member_name) {
  if (member_name && field_of(member_name)) return field_of(member_name);
  throw_new(t, JAVA_LANG "InternalError", "mname not resolved");
  return NULL;
}

static Value field_offset(Thread *t, Value *args) {
  const Field *field = resolved_field(t, args[0].ref);
  return field ? long_value(field->offset) : NO_VALUE;
}

static Value static_field_base(Thread *t, Value *args) {
  const Field *field = resolved_field(t, args[0].ref);
  return field ? ref_value(class_mirror(field->holder)) : NO_VALUE;
}

// For the library's assertions: a field's offset and class, or a method's index, which is negative unless the
// call dispatches, and the MemberName itself.
static Value member_vm_info(Thread *t, Value *args) {
  const Field *field = field_of(args[0].ref);
  bool dispatches = kind_of(args[0].ref) == REF_invokeVirtual || kind_of(args[0].ref) == REF_invokeInterface;
  Handle info = library_new_array(t, known.Object, 2);
  if (!info ||
      !PUT_ELEMENT(t, info, 0,
                   box_new(t, TYPE_LONG, long_value(field ? (int64_t)field->offset : dispatches - 1))))
    return NO_VALUE;
  array_set_ref(*info, 1, field ? class_mirror(field->holder) : args[0].ref);
  return ref_value(*info);
}

static Value set_call_site_target(Thread *t, Value *args) {
  if (!args[0].ref) return throw_null_pointer(t), NO_VALUE;
  fence_release();
  SET_REF(args[0].ref, target, args[1].ref);
  fence_full();
  if (hooks.call_site_changed) hooks.call_site_changed(t, &args[0].ref);
  return NO_VALUE;
}

// The library calls copyOutBootstrapArguments only for a VM that withholds static arguments, and getMembers
// never.
BUILTINS(method_handle_natives, "java/lang/invoke/MethodHandleNatives",
         {"registerNatives", NULL, builtin_nothing}, {"init", NULL, init}, {"expand", NULL, expand},
         {"resolve", NULL, resolve}, {"objectFieldOffset", NULL, field_offset},
         {"staticFieldOffset", NULL, field_offset}, {"staticFieldBase", NULL, static_field_base},
         {"getMemberVMInfo", NULL, member_vm_info}, {"setCallSiteTargetNormal", NULL, set_call_site_target},
         {"setCallSiteTargetVolatile", NULL, set_call_site_target},
         {"clearCallSiteContext", NULL, builtin_nothing}, {"getNamedCon", NULL, builtin_nothing});

static Value refuse_reflective_call(Thread *t, Value *args UNUSED) {
  StackFrame frame;
  frames_first(t, &frame);
  throw_new(t, JAVA_LANG "UnsupportedOperationException", "MethodHandle.%s cannot be invoked reflectively",
            frame.method->name->text);
  return NO_VALUE;
}

BUILTINS(method_handle_invokers, "java/lang/invoke/MethodHandle", {"invoke", NULL, refuse_reflective_call},
         {"invokeExact", NULL, refuse_reflective_call});

static Value refuse_reflective_access(Thread *t, Value *args UNUSED) {
  throw_new(t, JAVA_LANG "UnsupportedOperationException",
            "VarHandle access mode methods cannot be invoked reflectively");
  return NO_VALUE;
}

BUILTINS(access_modes, "java/lang/invoke/VarHandle", {NULL, NULL, refuse_reflective_access});
