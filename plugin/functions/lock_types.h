/* Recognises the types of locks, and the classes that only wrap one. */
#ifndef CTRACE_LOCK_TYPES_H
#define CTRACE_LOCK_TYPES_H

#include "plugin/base/gcc_api.h"

/* A mutex, a read-write lock, a condition variable or a semaphore; or a wrapper or guard of one. */
bool type_is_lock(tree type);

/* A lock that only points to others, as std::lock_guard does. */
bool type_is_guard(tree type);

/* A lock that is neither a guard nor a condition variable. */
bool type_is_plain_lock(tree type);

bool type_is_semaphore(tree type);

/* Without scopes or template arguments. It is empty for an anonymous type. */
std::string type_own_name(tree type);

#endif
