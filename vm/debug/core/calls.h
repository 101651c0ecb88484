// Calling a method with values that a debugger chose.
#pragma once

#include "vm/debug/core/values.h"

typedef enum CallKind {
  CALL_STATIC,
  CALL_VIRTUAL,
  CALL_EXACT,
  CALL_CONSTRUCTOR, // The first argument is the class's mirror, and the result the new instance.
} CallKind;

// Leaves. Arguments begin with the receiver, if there is one.
uint32_t call_argument_count(const Method *method);
bool call_suits_method(CallKind kind, const Method *method);
bool call_arguments_fit(CallKind kind, const Method *method, const HeldValue *arguments, uint32_t count);

// The arguments must fit. If the method throws, the exception is left pending and the result is zero.
HeldValue call_for_debugger(Thread *t, CallKind kind, Method *method, const HeldValue *arguments);
