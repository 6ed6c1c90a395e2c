/* Stands between cache-worker and the C library, and makes the calls that change the cache fail.
 *
 *   FAULT=kill       the process is killed at step FAULT_STEP; a write there is left half done
 *   FAULT=full       from that step on, whatever needs space fails with ENOSPC
 *   FAULT=readonly   every change fails with EROFS, which permissions cannot do to root
 *   FAULT=nolocks    flock fails with ENOLCK
 *   FAULT=nullocks   flock succeeds and excludes nobody, as on NFS with local locks
 *   FAULT=readers    the process is killed if it takes a lock or changes a file
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum Need { NEEDS_NOTHING, NEEDS_WRITING, NEEDS_SPACE };

static int fault_is(const char* name) {
  const char* fault = getenv("FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

static int in_cache(const char* path) { return strstr(path, "/kiln-v1") != NULL; }

static int open_in_cache(int descriptor) {
  char link[32];
  char path[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && in_cache(path);
}

static long steps_taken = 0;

static int next_step_is_due(void) {
  const char* step = getenv("FAULT_STEP");
  return step != NULL && __atomic_load_n(&steps_taken, __ATOMIC_RELAXED) >= strtol(step, NULL, 10);
}

/* Takes one step. Returns whether the call must fail, having set errno. */
static int step_fails(enum Need need) {
  const int due = next_step_is_due();
  __atomic_fetch_add(&steps_taken, 1, __ATOMIC_RELAXED);
  if (fault_is("readers") || (due && fault_is("kill"))) raise(SIGKILL);
  if (due && fault_is("full") && need == NEEDS_SPACE) return errno = ENOSPC;
  if (fault_is("readonly") && need != NEEDS_NOTHING) return errno = EROFS;
  return 0;
}

EXPORTED int open(const char* path, int flags, ...) {
  mode_t mode = 0;
  if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
    va_list arguments;
    va_start(arguments, flags);
    mode = va_arg(arguments, mode_t);
    va_end(arguments);
  }
  if ((flags & O_CREAT) != 0 && in_cache(path) && step_fails(NEEDS_SPACE)) return -1;
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

EXPORTED ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
  if (open_in_cache(descriptor)) {
    if (next_step_is_due()) syscall(SYS_pwrite64, descriptor, bytes, count / 2, offset);
    if (step_fails(NEEDS_SPACE)) return -1;
  }
  return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
}

EXPORTED int mkdir(const char* path, mode_t mode) {
  if (in_cache(path) && step_fails(NEEDS_SPACE)) return -1;
  return (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

EXPORTED int rename(const char* from, const char* to) {
  if (in_cache(to) && step_fails(NEEDS_SPACE)) return -1;
  return (int)syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}

EXPORTED int unlink(const char* path) {
  if (in_cache(path) && step_fails(NEEDS_WRITING)) return -1;
  return (int)syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

EXPORTED int flock(int descriptor, int operation) {
  if (open_in_cache(descriptor)) {
    step_fails(NEEDS_NOTHING);
    if (fault_is("nullocks")) return 0;
    if (fault_is("nolocks")) {
      errno = ENOLCK;
      return -1;
    }
  }
  return (int)syscall(SYS_flock, descriptor, operation);
}
