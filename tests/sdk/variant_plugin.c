/* The plain plugin, with the one change that its VARIANT_ macro names. */
#include <kiln/backend/abi.h>

#define kiln_plugin_entry plain_entry
#include "../core/plain_plugin.c"
#undef kiln_plugin_entry

#ifdef VARIANT_failing_start
static kiln_abi_status fail_to_start(const kiln_abi_host* services, kiln_abi_backend** backend) {
  start(services, backend);
  return fail(KILN_ABI_UNAVAILABLE, "the dongle is unplugged");
}
#endif

#ifndef VARIANT_no_plugin
const kiln_abi_plugin* kiln_plugin_entry(void) {
  static struct {
    kiln_abi_plugin table;
    void (*later_entries[256])(void);
  } all;
  all.table = *plain_entry();
  all.table.size = sizeof all.table;
#if defined VARIANT_longer
  all.table.size = sizeof all;
  all.table.abi_minor = 99;
  /* The null ones leave room for the entries that later cores do know. */
  for (int i = 128; i < 256; ++i) all.later_entries[i] = abort;
#elif defined VARIANT_wrong_major
  all.table.abi_major = 2;
#elif defined VARIANT_failing_start
  all.table.start = fail_to_start;
#elif defined VARIANT_incomplete
  all.table.size = offsetof(kiln_abi_plugin, queue_finish);
#endif
  return &all.table;
}
#endif
