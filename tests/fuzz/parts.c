#include "tests/fuzz/parts.h"

#include <ctype.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch[PATH_MAX];

void give_up(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

/* Takes what comes before `mark`, or all if there is none. */
static struct bytes take_until(struct bytes *input, const char *mark)
{
    const char *found = memmem(input->start, input->size, mark, strlen(mark));
    struct bytes taken = {input->start, found ? (size_t)(found - input->start) : input->size};
    size_t used = found ? taken.size + strlen(mark) : taken.size;

    *input = (struct bytes){input->start + used, input->size - used};
    return taken;
}

bool take_part(struct bytes *input, struct part *part)
{
    struct bytes name = {};

    while (input->size && !name.size) {
        part->content = take_until(input, PART_MARK);
        name = take_until(&part->content, "\n");
    }
    memset(part->name, 0, sizeof part->name);
    for (size_t i = 0; i < name.size && i < sizeof part->name - 1; i++) {
        char letter = name.start[i];
        bool is_inner =
            i > 0 && part->name[i - 1] != '/' &&
            (letter == '.' || letter == '-' || (letter == '/' && !strchr(part->name, '/')));

        part->name[i] = (char)(is_inner || isalnum((unsigned char)letter) ? letter : '_');
    }
    return name.size;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *place)
{
    return place->level > 0 ? remove(path) : 0;
}

void empty_scratch_folder(void)
{
    INSIST(nftw(scratch, remove_entry, 2, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_scratch_folder(void)
{
    empty_scratch_folder();
    rmdir(scratch);
}

void enter_scratch_folder(void)
{
    const char *parent = getenv("TMPDIR");

    snprintf(scratch, sizeof scratch, "%s/cortex-fuzz-XXXXXX", parent ? parent : "/tmp");
    INSIST(mkdtemp(scratch) && chdir(scratch) == 0 && atexit(remove_scratch_folder) == 0);
}

void unpack(struct bytes input)
{
    for (struct part part; take_part(&input, &part);) {
        char *slash = strchr(part.name, '/');

        if (slash) {
            *slash = '\0';
            mkdir(part.name, 0700);
            *slash = '/';
        }

        int file = open(part.name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        if (file < 0) /* the name is that of a folder, or the other way round */
            continue;
        INSIST(write(file, part.content.start, part.content.size) == (ssize_t)part.content.size);
        close(file);
    }
}
