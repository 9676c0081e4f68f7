"""Tries another broadcast: the data goes round a ring in pieces, so that all links work at once.
All other calls keep MPICH's translation.

    cortex-replay --python ring-bcast.py --check TRACE
"""

import cortex

PIECE = 65536  # bytes
TAG = -2  # below -1, so it cannot meet one of the program's


def MPI_Bcast(thread: int, count: int, datatype: int, root: int, comm: int) -> None:
    element = cortex.datatype_size(datatype)
    if cortex.comm_remote_size(comm) > 0 or element < 0:
        cortex.MPI_Bcast(thread, count, datatype, root, comm)  # a posted collective is MPICH's
        return

    rank, size = cortex.comm_rank(comm), cortex.comm_size(comm)
    before, after = (rank - 1) % size, (rank + 1) % size
    total = count * element
    for offset in range(0, total, PIECE):
        piece = min(PIECE, total - offset)
        if rank != root:
            cortex.MPI_Recv(thread, piece, cortex.MPI_BYTE, source=before, tag=TAG, comm=comm)
        if after != root:
            cortex.MPI_Send(thread, piece, cortex.MPI_BYTE, dest=after, tag=TAG, comm=comm)
