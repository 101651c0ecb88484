// The java.lang.reflect objects that stand for the VM's methods and fields. Such an object names its member
// by the declaring class and a slot, which is the member's index in Class.methods or Class.fields.
#pragma once

#include "vm/runtime/object.h"

// A new Constructor for <init> and <clinit>, else a new Method. Loads the types that the descriptor names.
Object *reflect_method_new(Thread *t, Method *method);
Object *reflect_field_new(Thread *t, Field *field);

// Leaves. The first takes a Method or a Constructor.
Method *reflect_to_method(const Object *executable);
Field *reflect_to_field(const Object *field);
