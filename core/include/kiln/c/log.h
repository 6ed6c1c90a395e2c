/* Logs and traces. */
#ifndef KILN_C_LOG_H
#define KILN_C_LOG_H

#include <kiln/c/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_log_level {
  KILN_LOG_OFF = -1,
  KILN_LOG_ERROR,
  KILN_LOG_WARNING,
  KILN_LOG_INFO,
  KILN_LOG_DEBUG
} kiln_log_level;

/* Called from any thread, one call at a time. It must not call Kiln. */
typedef void (*kiln_log_callback)(void* user, kiln_log_level level, const char* message);

/* Drops messages more detailed than `level`. Default: $KILN_LOG, else KILN_LOG_WARNING. */
KILN_API kiln_status kiln_log_set_level(kiln_log_level level);
/* Sends messages to `callback` instead of standard error; null undoes that. Once this returns, the
 * earlier callback is no longer in use. */
KILN_API kiln_status kiln_log_set_callback(kiln_log_callback callback, void* user);
KILN_API kiln_status kiln_log_write(kiln_log_level level, const char* message);

/* Starts a trace, as KILN_TRACE=FILE does. */
KILN_API kiln_status kiln_trace_start(const char* file);
/* Waits for the traced work and completes the file. Happens by itself at exit. */
KILN_API kiln_status kiln_trace_stop(void);

#ifdef __cplusplus
}
#endif

#endif
