/* Writes the result of each C library function into a file of its name in out/. It is C11, for the
 * compilers of old systems. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static void write_result(const char *name, int status, const void *data, size_t size)
{
    FILE *file = fopen(name, "w");
    if (status < 0 || !file || fwrite(data, size, 1, file) != 1 || fclose(file) != 0)
        exit(1);
}

static void write_year(const char *name, int status, const time_t *timestamp)
{
    char year[8] = "";
    strftime(year, sizeof year, "%Y\n", gmtime(timestamp));
    write_result(name, status, year, sizeof year);
}

int main(void)
{
    if (chdir("out") < 0)
        return 1;
    const time_t seconds = time(NULL);
    write_year("time", 0, &seconds);
    struct timeval microseconds;
    write_year("gettimeofday", gettimeofday(&microseconds, NULL), &microseconds.tv_sec);
    struct timespec nanoseconds;
    write_year("clock_gettime", clock_gettime(CLOCK_REALTIME, &nanoseconds), &nanoseconds.tv_sec);

    /* The first call from each call site is stopped, and later ones may use a trampoline. */
    struct stat status;
    FILE *temporary_file = tmpfile();
    for (int i = 0; i < 2; i++) {
        write_year("stat", stat("time", &status), &status.st_mtime);
        write_year("fstat", temporary_file ? fstat(fileno(temporary_file), &status) : -1,
                   &status.st_mtime);
    }

    unsigned char bytes[16];
    write_result("getrandom", (int)getrandom(bytes, sizeof bytes, 0), bytes, sizeof bytes);
    write_result("getentropy", getentropy(bytes, sizeof bytes), bytes, sizeof bytes);
    struct utsname names;
    write_result("uname", uname(&names), names.release, sizeof names.release);
    return fclose(temporary_file) != 0;
}
