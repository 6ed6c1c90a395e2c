/* Kiln's C API: all that the C++ one offers, whose headers have the rules in full. Valid C99.
 *
 * Failure. A function that returns `kiln_status` reports a null pointer, and a handle that is of
 * another kind or was lately released, as KILN_INVALID_ARGUMENT. On any failure it sets its result
 * to zero or null, and `kiln_last_error` gives the cause and the remedy. An array of no elements
 * may be null.
 *
 * Ownership. The caller releases each handle that it is given, in any order: a handle keeps alive
 * all that it needs, as does queued work. Releasing null does nothing. A string or struct that is
 * given as `const` belongs to its handle, and lasts as long. One that is not `const` belongs to the
 * caller, who passes it to `kiln_free`. What a function takes, it copies, unless it says otherwise.
 *
 * Callbacks borrow their arguments until they return. One that returns a failure has it treated as
 * an exception is in C++, with the message of its latest failed call or of `kiln_fail`.
 *
 * Threads may share every handle but a `kiln_source` or `kiln_bundle` that is being changed.
 */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <kiln/c/base.h>
#include <kiln/c/buffer.h>
#include <kiln/c/bundle.h>
#include <kiln/c/cache.h>
#include <kiln/c/device.h>
#include <kiln/c/image.h>
#include <kiln/c/log.h>
#include <kiln/c/program.h>
#include <kiln/c/queue.h>
#include <kiln/c/recording.h>
#include <kiln/c/source.h>
#include <kiln/c/tuner.h>
#include <kiln/c/type.h>

#endif
