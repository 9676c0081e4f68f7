/* Errors and notices. The libraries print nothing except through the log handler. */
#ifndef CORTEX_LOG_H
#define CORTEX_LOG_H

#include <cortex/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cortex_log_level {
    CORTEX_LOG_ERROR,   /* why a function failed */
    CORTEX_LOG_NOTICE,  /* what the reader of a result should know */
    CORTEX_LOG_PROGRESS /* only when asked for */
} cortex_log_level;

/* `message` has no final newline, and lives until the handler returns. */
typedef void (*cortex_log_handler)(cortex_log_level level, const char *message, void *user);

/* Replaces the handler of the process; call it before threads use Cortex. NULL restores the
 * default, which prints to stderr. */
void cortex_set_log_handler(cortex_log_handler handler, void *user);

void cortex_log(cortex_log_level level, const char *format, ...) CORTEX_PRINTF(2, 3);

/* Why the handle's stream failed, or NULL. It lives until the handle is restarted or closed. */
const char *cortex_error(const cortex_dumpi_profile *profile);

/* For translators and callbacks. Each message is prefixed with the file, rank and current call.
 * cortex_fail ends the stream with an error. cortex_notice is said once per job and format. */
void cortex_fail(cortex_dumpi_profile *profile, const char *format, ...) CORTEX_PRINTF(2, 3);
void cortex_notice(cortex_dumpi_profile *profile, const char *format, ...) CORTEX_PRINTF(2, 3);

#ifdef __cplusplus
}
#endif

#endif
