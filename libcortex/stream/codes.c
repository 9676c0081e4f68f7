/* With ENABLE_CORTEX, CODES copies this topology but defines it nowhere. An empty one lets it link
 * unchanged. Alone in its object file, it gives way to a program's own as a weak symbol would;
 * Libtool does not export weak variables. */
#include <cortex/topology.h>

cortex_topology dragonfly_dally_cortex_topology = {};
