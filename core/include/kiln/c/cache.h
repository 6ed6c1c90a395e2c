/* The caches of compiled programs. kiln/cache.hpp describes each field and function. */
#ifndef KILN_C_CACHE_H
#define KILN_C_CACHE_H

#include <kiln/c/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_cache_mode { KILN_CACHE_ON, KILN_CACHE_READONLY, KILN_CACHE_OFF } kiln_cache_mode;

typedef struct kiln_cache_options {
  const char* folder;
  kiln_cache_mode mode;
  uint64_t max_bytes;
  int shared;
  uint32_t max_wait_milliseconds;
  size_t memory_programs;
  uint64_t memory_bytes;
} kiln_cache_options;

typedef enum kiln_cache_entry_kind {
  KILN_CACHE_PROGRAM,
  KILN_CACHE_PLUGIN_DATA,
  KILN_CACHE_TUNING
} kiln_cache_entry_kind;

typedef struct kiln_cache_entry {
  const char* file;
  const char* key;
  kiln_cache_entry_kind kind;
  const char* name;
  const char* target;
  uint64_t bytes;
  double last_used;   /* Seconds since 1970. */
  const char* damage; /* Empty if it is sound. */
} kiln_cache_entry;

typedef struct kiln_cache_entries {
  const kiln_cache_entry* items;
  size_t count;
  uint64_t checked; /* Those that were read, whether they are listed or not. */
} kiln_cache_entries;

typedef struct kiln_cache_stats {
  uint64_t entries;
  uint64_t programs;
  uint64_t tunings;
  uint64_t bytes;
} kiln_cache_stats;

/* To change an option, get those in force, change that field and set them. */
KILN_API kiln_status kiln_cache_get_options(kiln_cache_options** options);
KILN_API kiln_status kiln_cache_options_from_environment(kiln_cache_options** options);
KILN_API kiln_status kiln_cache_set_options(const kiln_cache_options* options);
/* Reads "4096", "64K" or "1.5G". */
KILN_API kiln_status kiln_parse_byte_size(const char* text, uint64_t* bytes);
KILN_API kiln_status kiln_cache_mode_name(kiln_cache_mode mode, const char** name);
KILN_API kiln_status kiln_cache_entry_kind_name(kiln_cache_entry_kind kind, const char** name);

/* Most recently used first. */
KILN_API kiln_status kiln_cache_list(kiln_cache_entries** entries);
KILN_API kiln_status kiln_cache_get_stats(kiln_cache_stats* stats);
KILN_API kiln_status kiln_cache_verify(int remove_damaged, kiln_cache_entries** damaged);
/* A null `max_bytes` stands for that of the options. */
KILN_API kiln_status kiln_cache_prune(const uint64_t* max_bytes, kiln_cache_stats* removed);
KILN_API kiln_status kiln_cache_clear(int tuning_too, kiln_cache_stats* removed);

#ifdef __cplusplus
}
#endif

#endif
