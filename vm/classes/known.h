// The library's classes and fields that the VM's core names. All are loaded at start-up, so list only what
// every program loads anyway; look up the rest by name when needed.
#pragma once

#include "vm/classes/class.h"

// clang-format off
#define KNOWN_CLASSES(X) \
  X(Object, "java/lang/Object") \
  X(Class, "java/lang/Class") \
  X(String, "java/lang/String") \
  X(Cloneable, "java/lang/Cloneable") \
  X(Serializable, "java/io/Serializable") \
  X(ClassLoader, "java/lang/ClassLoader") \
  X(Module, "java/lang/Module") \
  X(System, "java/lang/System") \
  X(Throwable, "java/lang/Throwable") \
  X(Error, "java/lang/Error") \
  X(Thread, "java/lang/Thread") \
  X(ThreadGroup, "java/lang/ThreadGroup") \
  X(Reference, "java/lang/ref/Reference") \
  X(SoftReference, "java/lang/ref/SoftReference") \
  X(Finalizer, "java/lang/ref/Finalizer") \
  X(MethodHandle, "java/lang/invoke/MethodHandle") \
  X(LambdaForm, "java/lang/invoke/LambdaForm") \
  X(MemberName, "java/lang/invoke/MemberName") \
  X(ResolvedMethodName, "java/lang/invoke/ResolvedMethodName")

// A field with a descriptor is injected where the class does not declare it. The others are declared by the class
// or a superclass; one that a JDK release lacks has offset 0.
#define KNOWN_FIELDS(X) \
  X(Class, vmclass, "J") \
  X(Class, vmbytes, "I") \
  X(Class, protectionDomain, "Ljava/lang/Object;") \
  X(Class, signers, "Ljava/lang/Object;") \
  X(Class, classLoader, NULL) \
  X(Class, module, NULL) \
  X(Class, componentType, NULL) \
  X(Class, name, NULL) \
  X(Class, classData, NULL) \
  X(Class, modifiers, NULL) \
  X(Class, primitive, NULL) \
  X(String, value, NULL) \
  X(String, coder, NULL) \
  X(ClassLoader, vmloader, "J") \
  X(ClassLoader, parent, NULL) \
  X(ClassLoader, nameAndId, NULL) \
  X(ClassLoader, unnamedModule, NULL) \
  X(ClassLoader, parallelLockMap, NULL) \
  X(Module, vmmodule, "J") \
  X(Module, name, NULL) \
  X(Module, loader, NULL) \
  X(System, security, NULL) \
  X(Throwable, backtrace, NULL) \
  X(Throwable, depth, NULL) \
  X(Throwable, detailMessage, NULL) \
  X(Throwable, cause, NULL) \
  X(Throwable, stackTrace, NULL) \
  X(Thread, eetop, NULL) \
  X(Thread, name, NULL) \
  X(Thread, tid, NULL) \
  X(Thread, interrupted, NULL) \
  X(Thread, parkBlocker, NULL) \
  X(Thread, holder, NULL) \
  X(Reference, referent, NULL) \
  X(Reference, next, NULL) \
  X(Reference, discovered, NULL) \
  X(SoftReference, timestamp, NULL) \
  X(SoftReference, clock, NULL) \
  X(MethodHandle, form, NULL) \
  X(LambdaForm, vmentry, NULL) \
  X(MemberName, method, NULL) \
  X(MemberName, clazz, NULL) \
  X(MemberName, name, NULL) \
  X(MemberName, type, NULL) \
  X(MemberName, flags, NULL) \
  X(MemberName, vmindex, "J") \
  X(ResolvedMethodName, vmtarget, "J") \
  X(ResolvedMethodName, vmholder, "Ljava/lang/Class;")
// clang-format on

typedef struct Known {
#define X(name, path) Class *name;
  KNOWN_CLASSES(X)
#undef X
  Class *ObjectArray;
#define X(cls, name, injected) uint32_t cls##_##name;
  KNOWN_FIELDS(X)
#undef X
} Known;

extern Known known;
#define OFFSET(cls, field) (known.cls##_##field)

// Opens the JDK's image, loads the known classes and gives them mirrors. Runs no Java code. The heap and the
// first thread exist by now.
void classes_init(Thread *t);
// Its first half. Classes that are loaded in this state have no mirrors yet.
void classes_load_known(Thread *t);

// Leaves for members that the VM relies on; a missing one is fatal. Fields are found by name alone.
Method *known_method(const Class *cls, const char *name, const char *descriptor);
Field *known_field(const Class *cls, const char *name);
// Leaf. For members that only some JDK releases have: returns NULL for a missing one.
Field *optional_field(const Class *cls, const char *name);
