/* One input of a fuzzer stands for a folder. It is a series of parts, each of which is PART_MARK, a
 * file's name, a newline and the file's content. */
#ifndef CX_TESTS_FUZZ_PARTS_H
#define CX_TESTS_FUZZ_PARTS_H

#include <stddef.h>
#include <stdio.h>

#define PART_MARK "\n@@@ "

struct bytes {
    const char *start;
    size_t size;
};

struct part {
    char name[96];
    struct bytes content;
};

/* Takes the next part off the input. Its name stays inside a folder, one level deep at most. */
bool take_part(struct bytes *input, struct part *part);

/* Makes a temporary folder the current one, until the process exits. */
void enter_scratch_folder(void);
void empty_scratch_folder(void);

/* Writes each part into the current folder. */
void unpack(struct bytes input);

/* A broken promise is a find, as a crash is. */
#define INSIST(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
[[noreturn]] void give_up(const char *condition, const char *file, int line);

#endif
