/* The functions of <dumpi/common/io.h>, which log a failure and say whether they succeeded. */
#include "readers/dumpi/sections.h"
#include "stream/errors.h"

static int succeeded(char *error)
{
    if (error)
        cx_log_error(error);
    return !error;
}

int dumpi_read_header(dumpi_profile *file, dumpi_header *header)
{
    return succeeded(cx_dumpi_header(file, header));
}

int dumpi_read_footer(dumpi_profile *file, dumpi_footer *footer)
{
    return succeeded(cx_dumpi_footer(file, footer));
}

int dumpi_read_datatype_sizes(dumpi_profile *file, dumpi_sizeof *sizes)
{
    return succeeded(cx_dumpi_type_sizes(file, sizes));
}

int dumpi_read_perfctr_labels(dumpi_profile *file, int *count, dumpi_perflabel_t *labels, int most)
{
    return succeeded(cx_dumpi_counter_labels(file, count, labels, most));
}

int dumpi_read_keyval_record(dumpi_profile *file, dumpi_keyval_record *record)
{
    return succeeded(cx_dumpi_keyvals(file, record));
}

int dumpi_read_function_addresses(dumpi_profile *file, int *count, uint64_t **addresses,
                                  char ***names)
{
    return succeeded(cx_dumpi_function_labels(file, count, addresses, names));
}

dumpi_header *dumpi_build_header(void)
{
    return calloc(1, sizeof(dumpi_header));
}

dumpi_keyval_record *dumpi_alloc_keyval_record(void)
{
    return calloc(1, sizeof(dumpi_keyval_record));
}

void dumpi_free_header(dumpi_header *header)
{
    if (!header)
        return;
    free(header->hostname);
    free(header->username);
    free(header->meshcrd);
    free(header->meshsize);
    free(header);
}

void dumpi_free_footer(dumpi_footer *footer)
{
    free(footer);
}

void dumpi_free_keyval_record(dumpi_keyval_record *record)
{
    for (dumpi_keyval_entry *entry = record ? record->head : nullptr, *next; entry; entry = next) {
        next = entry->next;
        free(entry->key);
        free(entry->val);
        free(entry);
    }
    free(record);
}
