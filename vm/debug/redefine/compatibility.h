// What a new version of a class may change: the bodies of its methods, its constants, and the attributes that
// neither shape objects nor grant access. All are leaves.
#pragma once

#include "common/jdwp.h"
#include "vm/classes/class.h"

// `revision` is from class_parse_revision.
JdwpError revision_check(const Class *cls, const Class *revision);
// Whether the two bodies have the same instructions at the same places, so that a frame can move between
// them.
bool bodies_are_equivalent(const Method *a, const Method *b);
