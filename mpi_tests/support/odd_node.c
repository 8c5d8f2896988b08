/* Preloaded, it makes this machine as odd as some clusters are. odd_node.py names the variables that choose
 * how.
 */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { NFS_MAGIC = 0x6969 };

static long setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

int fcntl(int file, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (setting("ODD_NO_LOCKS") && (command == F_SETLK || command == F_SETLKW || command == F_GETLK)) {
        errno = ENOLCK;
        return -1;
    }
    return REAL(fcntl)(file, command, argument);
}
int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));

int statfs(const char *path, struct statfs *found) {
    int result = REAL(statfs)(path, found);
    if (setting("ODD_NFS"))
        found->f_type = NFS_MAGIC;
    return result;
}

/* As a quota that MPI's writes meet, on all ranks but the first. */
static int is_over_quota(off_t offset) {
    if (!setting("ODD_QUOTA") || offset < setting("ODD_QUOTA") ||
        !(setting("PMIX_RANK") || setting("PMI_RANK")))
        return 0;
    errno = EDQUOT;
    return 1;
}

ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset) {
    return is_over_quota(offset) ? -1 : REAL(pwrite)(file, bytes, count, offset);
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    return is_over_quota(lseek(file, 0, SEEK_CUR)) ? -1 : REAL(writev)(file, parts, count);
}

ssize_t pwritev(int file, const struct iovec *parts, int count, off_t offset) {
    return is_over_quota(offset) ? -1 : REAL(pwritev)(file, parts, count, offset);
}

static void count_change(const char *path) {
    static long changes;
    if (strstr(path, ".run/") && ++changes == setting("ODD_KILL_AT"))
        raise(SIGKILL);
}

int unlink(const char *path) {
    if (access(path, F_OK) == 0)
        count_change(path);
    return REAL(unlink)(path);
}

int rename(const char *from, const char *to) {
    count_change(to);
    return REAL(rename)(from, to);
}

/* A clock that is that many seconds ahead, from its second reading by the program on. */
int clock_gettime(clockid_t clock, struct timespec *time) {
    static int readings;
    int result = REAL(clock_gettime)(clock, time);
    Dl_info caller;
    if (setting("ODD_SECONDS_SPENT") && dladdr(__builtin_return_address(0), &caller) &&
        strcmp(caller.dli_fname, program_invocation_name) == 0 && readings++ > 0)
        time->tv_sec += setting("ODD_SECONDS_SPENT");
    return result;
}

static void swallow(int number) {
    (void)number;
}

/* As the LLVM of an OpenCL driver does. The signal comes before MPI has finished starting. */
int MPI_Init_thread(int *count, char ***words, int wanted, int *given) {
    int result = REAL(MPI_Init_thread)(count, words, wanted, given),
        number = (int)setting("ODD_SIGNAL_IN_MPI");
    if (number) {
        signal(number, swallow);
        kill(getpid(), number);
    }
    return result;
}

/* METIS traps SIGTERM while it works. */
int gk_sigtrap(void) {
    int result = REAL(gk_sigtrap)();
    if (setting("ODD_SIGNAL_IN_METIS"))
        kill(getpid(), SIGTERM);
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
