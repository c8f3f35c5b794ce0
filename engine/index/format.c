#include "engine/index/format.h"

#include <fcntl.h>
#include <systemd/sd-id128.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

static int64_t modified_ns(const struct stat *status)
{
    return status->st_mtim.tv_sec * NS_PER_SECOND + status->st_mtim.tv_nsec;
}

bool index_origin(const char *data_path, IndexOrigin *origin)
{
    struct stat status;
    sd_id128_t boot;
    if (stat(data_path, &status) != 0 || sd_id128_get_boot(&boot) < 0)
        return false;
    *origin = (IndexOrigin){.bytes = status.st_size, .modified_ns = modified_ns(&status)};
    sd_id128_to_string(boot, origin->boot_id);
    return true;
}

int index_open(const char *path, const IndexOrigin *origin, IndexHeader *header)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 ||
        (fstat(fd, &status) == 0 && modified_ns(&status) == origin->modified_ns &&
         pread(fd, header, sizeof *header, 0) == sizeof *header &&
         memcmp(&header->origin, origin, sizeof *origin) == 0 && header->bytes == (uint64_t)status.st_size))
        return fd;
    close(fd);
    return -1;
}

bool index_seal(int fd, const IndexOrigin *origin)
{
    const struct timespec times[] = {
        {.tv_nsec = UTIME_NOW}, {origin->modified_ns / NS_PER_SECOND, origin->modified_ns % NS_PER_SECOND}};
    return futimens(fd, times) == 0;
}

int index_value_bytes(const Type *type)
{
    static const int bytes[TYPE_STRUCT + 1] = {
        [TYPE_BOOLEAN] = 1, [TYPE_TINYINT] = 1, [TYPE_SMALLINT] = 2,  [TYPE_INT] = 4,
        [TYPE_BIGINT] = 8,  [TYPE_FLOAT] = 4,   [TYPE_DOUBLE] = 8,    [TYPE_STRING] = 16,
        [TYPE_BINARY] = 16, [TYPE_DATE] = 4,    [TYPE_TIMESTAMP] = 8, [TYPE_TIMESTAMP_NTZ] = 8,
    };
    if (type->kind != TYPE_DECIMAL)
        return bytes[type->kind];
    return type->precision <= 4 ? 2 : type->precision <= 9 ? 4 : type->precision <= 18 ? 8 : 16;
}

bool index_is_text(const Type *type)
{
    return type->kind == TYPE_STRING || type->kind == TYPE_BINARY;
}

int index_value_words(const Type *type)
{
    return type->kind == TYPE_DECIMAL && index_value_bytes(type) > 8 ? 2 : 1;
}
