/* libundumpi's functions, over a handle that reads its file alone and without a translation. */
#include "readers/dumpi/file.h"

static cortex_dumpi_profile *handle_of(const dumpi_profile *file)
{
    return file ? file->handle : nullptr;
}

dumpi_profile *undumpi_open(const char *path)
{
    cortex_dumpi_profile *handle = cortex_undumpi_open_alone(path);
    return handle ? handle->dumpi : nullptr;
}

void undumpi_close(dumpi_profile *file)
{
    cortex_undumpi_close(handle_of(file));
}

int dumpi_start_stream_read(dumpi_profile *file)
{
    return cortex_dumpi_start_stream_read(handle_of(file));
}

int undumpi_read_single_call(dumpi_profile *file, libundumpi_cbpair *callbacks, void *uarg,
                             int *finalized)
{
    return cortex_undumpi_read_single_call(handle_of(file), callbacks, nullptr, uarg, finalized);
}

int undumpi_read_stream(dumpi_profile *file, const libundumpi_callbacks *callbacks, void *uarg,
                        bool log_progress)
{
    return dumpi_start_stream_read(file) &&
           cortex_undumpi_read_stream_full(handle_of(file), callbacks, nullptr, uarg, log_progress,
                                           100);
}

int undumpi_read_stream_full(const char *, dumpi_profile *file,
                             const libundumpi_callbacks *callbacks, void *uarg, bool log_progress)
{
    return undumpi_read_stream(file, callbacks, uarg, log_progress);
}

dumpi_header *undumpi_read_header(dumpi_profile *file)
{
    return cortex_undumpi_read_header(handle_of(file));
}

dumpi_footer *undumpi_read_footer(dumpi_profile *file)
{
    return cortex_undumpi_read_footer(handle_of(file));
}

dumpi_keyval_record *undumpi_read_keyval_record(dumpi_profile *file)
{
    return cortex_undumpi_read_keyval_record(handle_of(file));
}

dumpi_sizeof undumpi_read_datatype_sizes(dumpi_profile *file)
{
    return cortex_undumpi_read_datatype_sizes(handle_of(file));
}
