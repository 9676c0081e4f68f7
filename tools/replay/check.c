#include "tools/replay/check.h"

#include "tools/common/command.h"

#include <inttypes.h>

bool run_check(struct check *check)
{
    const struct writer *writer = check->options->writer;
    cortex_verdict verdict;

    if (writer && writer->sent_sizes)
        cortex_keep_sent_sizes(check->source);
    if (cortex_check(check->source, check->translation, &verdict) != 0) {
        complain("%s does not pass the check%s", check->options->trace,
                 writer ? ", so nothing is written" : "");
        return false;
    }
    if (writer)
        return true;
    printf("The stream runs to the end: %d ranks, %" PRId64 " messages%s.\n",
           cortex_world_size(check->source), verdict.messages,
           verdict.buffered ? ", where sends are buffered" : ", none of them buffered");
    return true;
}

static void *check_aside(void *argument)
{
    struct check *check = argument;

    divert_messages(check->messages);
    check->passed = run_check(check);
    return NULL;
}

/* With --partial the writer would meet unknown peers, and a script may keep state of its own. */
bool start_check(struct check *check)
{
    const struct options *options = check->options;

    if (options->threads == 1 || options->writer->sent_sizes || options->partial || options->script)
        return false;
    check->messages = open_memstream(&check->text, &check->length);
    if (!check->messages)
        return false;
    if (pthread_create(&check->thread, NULL, check_aside, check) == 0)
        return true;
    fclose(check->messages);
    free(check->text);
    check->messages = NULL;
    return false;
}

/* Where writing has failed, the check would mostly say the same again. */
bool finish_check(struct check *check, bool written)
{
    if (!check->messages)
        return written;
    pthread_join(check->thread, NULL);
    if (fclose(check->messages) == 0 && written && check->text)
        fputs(check->text, stderr);
    free(check->text);
    return written && check->passed;
}
