/* Prints what cortex_records_read keeps, after the source is closed: a line for each record, with
 * every text in hex. */
#include <cortex/records.h>

static void print_text(const char *text)
{
    printf("\"");
    while (*text)
        printf("%02x", (unsigned char)*text++);
    printf("\",");
}

static void print_texts(const char *const *texts, int count)
{
    printf("[");
    for (int i = 0; i < count; i++)
        print_text(texts[i]);
    printf("],");
}

static void print_entry(const cortex_entry *entry)
{
    printf("(");
    print_text(entry->key->name);
    print_texts(entry->values, entry->count);
    print_text(entry->key->type);
    printf("%u,[", entry->key->flags);
    for (int i = 0; i < entry->key->property_count; i++) {
        const char *name = entry->key->properties[i].name;
        print_texts((const char *[]){name, cortex_key_property(entry->key, name)}, 2);
    }
    printf("]),");
}

static void print_records(const cortex_record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf("%d,", records[i].kind);
        print_texts(records[i].path, records[i].depth);
        printf("[");
        for (int k = 0; k < records[i].entry_count; k++)
            print_entry(cortex_record_find(&records[i], records[i].entries[k].key->name));
        printf("]\n");
    }
}

int main(int argc, char **argv)
{
    cortex_source *source = argc == 2 ? cortex_open(argv[1]) : nullptr;
    cortex_records *all = source ? cortex_records_read(source) : nullptr;

    cortex_close(source);
    if (!all)
        return 2;
    print_records(all->snapshots, all->snapshot_count);
    print_records(all->globals, all->globals_count);
    print_records(all->keys, all->keys_count);
    int status = !all->complete;
    cortex_records_free(all);
    return status;
}
