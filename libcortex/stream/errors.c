#include "stream/errors.h"

#include "job/job.h"
#include "stream/handle.h"
#include "support/text.h"

#include <inttypes.h>

static void print_to_stderr(cortex_log_level level, const char *message, void *)
{
    fprintf(stderr, "cortex: %s%s\n", level == CORTEX_LOG_NOTICE ? "note: " : "", message);
}

static cortex_log_handler log_handler = print_to_stderr;
static void *log_user;

void cortex_set_log_handler(cortex_log_handler handler, void *user)
{
    log_handler = handler ? handler : print_to_stderr;
    log_user = user;
}

void cortex_log(cortex_log_level level, const char *format, ...)
{
    va_list arguments;
    char start[512]; /* for when there is no memory for all of it */

    va_start(arguments, format);
    char *message = cx_exact(cx_vtext(format, arguments));
    va_end(arguments);
    if (!message) {
        va_start(arguments, format);
        vsnprintf(start, sizeof start, format, arguments);
        va_end(arguments);
    }
    log_handler(level, message ? message : start, log_user);
    cx_text_free(message);
}

void cx_log_error(char *message)
{
    log_handler(CORTEX_LOG_ERROR, message, log_user);
    cx_text_free(message);
}

const char *cortex_error(const cortex_dumpi_profile *profile)
{
    return profile ? cx_handle_of(profile)->error : nullptr;
}

static char *CORTEX_PRINTF(2, 0)
    with_place(const struct cx_handle *handle, const char *format, va_list arguments)
{
    const char *path = handle->file ? handle->file->path : "(no file)";
    char *cause = cx_vtext(format, arguments), *message;

    if (handle->call == &cx_no_call)
        message = cx_text("%s: rank %d: %s", path, handle->public.rank, cause);
    else
        message = cx_text("%s: rank %d, call %" PRId64 " (%s): %s", path, handle->public.rank,
                          handle->call->index, dumpi_function_label(handle->call->function), cause);
    cx_text_free(cause);
    return message;
}

void cx_say(const struct cx_handle *handle, struct cx_remark remark)
{
    remark.rank = handle->public.rank;
    if (handle->journal) {
        cx_journal_add(handle->journal, remark);
        return;
    }
    log_handler(remark.level, remark.text, log_user);
    cx_text_free(remark.text);
}

bool cx_fail_with(struct cx_handle *handle, char *message)
{
    if (handle->error) {
        cx_text_free(message);
        return false;
    }
    handle->error = message;
    handle->public.active = 0;
    if (handle->sink.appetite != CX_BUSY)
        handle->sink.appetite = CX_NONE; /* nothing after the failure is delivered */
    if (!handle->quiet)
        cx_say(handle, (struct cx_remark){.level = CORTEX_LOG_ERROR,
                                          .ends_rank = true,
                                          .text = cx_text("%s", message)});
    return false;
}

static bool is_news(const struct cx_handle *handle, const char *topic)
{
    return handle->journal ? cx_journal_lacks(handle->journal, topic, handle->public.rank)
                           : cx_job_first_mention(handle->job, topic);
}

static void CORTEX_PRINTF(3, 0)
    report(struct cx_handle *handle, bool fatal, const char *format, va_list arguments)
{
    if (fatal)
        cx_fail_with(handle, with_place(handle, format, arguments));
    else if (!handle->scout && is_news(handle, format))
        cx_say(handle, (struct cx_remark){.level = CORTEX_LOG_NOTICE,
                                          .topic = format,
                                          .text = with_place(handle, format, arguments)});
}

#define REPORT(handle, fatal, format)             \
    do {                                          \
        va_list arguments;                        \
        va_start(arguments, format);              \
        report(handle, fatal, format, arguments); \
        va_end(arguments);                        \
    } while (0)

void cortex_fail(cortex_dumpi_profile *profile, const char *format, ...)
{
    REPORT(cx_handle_of(profile), true, format);
}

void cortex_notice(cortex_dumpi_profile *profile, const char *format, ...)
{
    REPORT(cx_handle_of(profile), false, format);
}

bool cx_fail(struct cx_handle *handle, const char *format, ...)
{
    REPORT(handle, true, format);
    return false;
}

bool cx_cannot_tell(struct cx_handle *handle, const char *format, ...)
{
    REPORT(handle, !handle->partial, format);
    return false;
}

bool cx_out_of_memory(struct cx_handle *handle)
{
    return cx_fail(handle, "out of memory");
}
