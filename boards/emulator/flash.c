#include "flash.h"

#include <string.h>

#include "extmod/vfs.h"
#include "extmod/vfs_lfs.h"
#include "py/mperrno.h"
#include "py/runtime.h"
#include "py/stream.h"

#include "console.h"
#include "linux.h"

// About what firmware leaves of a 4 MB chip.
enum { SECTOR_BYTES = 4096, SECTORS = 768, FLASH_BYTES = SECTOR_BYTES * SECTORS };
enum { SUPERBLOCK_BYTES = 2 * SECTOR_BYTES };
enum { POWER_CUT_STATUS = 9 };
enum { LINUX_SEEK_SET = 0, LINUX_SEEK_END = 2, LINUX_LOCK_EX = 2, LINUX_LOCK_NB = 4 };

// Every change goes straight to the file too, so killing the emulator is a power cut.
static union {
    uint8_t bytes[FLASH_BYTES];
    uint32_t words[FLASH_BYTES / 4];
} flash;
static const char *image_path;
static int image = -1;
static bool formatted;
static uint32_t writes_until_cut;

static int checked(int result, const char *action, const char *path) {
    if (result < 0) {
        fail("cannot %s %s: %s", action, path, linux_error_text(result));
    }
    return result;
}

static __attribute__((noreturn)) void refuse_image(void) {
    fail("%s is not a flash image, or is damaged; give --flash another name", image_path);
}

static bool blank(void) {
    for (size_t i = 0; i < MP_ARRAY_SIZE(flash.words); i++) {
        if (flash.words[i]) {
            return false;
        }
    }
    return true;
}

void flash_open(const char *path) {
    if (!path) {
        return;
    }
    image_path = path;
    image = checked(LINUX(SYS_OPEN, path, LINUX_O_RDWR | LINUX_O_CREAT, 0600), "open", path);
    if (LINUX(SYS_FLOCK, image, LINUX_LOCK_EX | LINUX_LOCK_NB) == -MP_EAGAIN) {
        fail("another board is using %s; stop it, or give --flash another name", path);
    }
    int size = LINUX(SYS_LSEEK, image, 0, LINUX_SEEK_END);
    if (size == 0) {
        checked(LINUX(SYS_FTRUNCATE, image, FLASH_BYTES), "write", path);
    } else if (size == FLASH_BYTES) {
        LINUX(SYS_LSEEK, image, 0, LINUX_SEEK_SET);
        checked(linux_read_all(image, flash.bytes, FLASH_BYTES), "read", path);
        formatted = !blank();
    } else {
        refuse_image();
    }
}

void flash_cut_power_at(uint32_t write) {
    writes_until_cut = write;
}

static void save(size_t address, size_t length) {
    const bool is_torn = writes_until_cut && !--writes_until_cut;
    if (image >= 0 && formatted) {
        LINUX(SYS_LSEEK, image, address, LINUX_SEEK_SET);
        checked(linux_write_all(image, flash.bytes + address, length >> is_torn), "write",
                image_path);
    }
    if (is_torn) {
        console_exit(POWER_CUT_STATUS);
    }
}

// The block device is out of Python's reach, so only littlefs calls it, and always with an offset.
static size_t address_of(mp_obj_t sector, mp_obj_t offset, size_t length) {
    size_t number = mp_obj_get_int(sector), start = mp_obj_get_int(offset);
    if (number >= SECTORS || start > SECTOR_BYTES || length > SECTOR_BYTES - start) {
        mp_raise_OSError(MP_EIO);
    }
    return number * SECTOR_BYTES + start;
}

static mp_obj_t device_read(size_t count, const mp_obj_t *arguments) {
    mp_buffer_info_t data;
    mp_get_buffer_raise(arguments[2], &data, MP_BUFFER_WRITE);
    memcpy(data.buf, flash.bytes + address_of(arguments[1], arguments[3], data.len), data.len);
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(device_read_obj, 4, 4, device_read);

static mp_obj_t device_write(size_t count, const mp_obj_t *arguments) {
    mp_buffer_info_t data;
    mp_get_buffer_raise(arguments[2], &data, MP_BUFFER_READ);
    size_t address = address_of(arguments[1], arguments[3], data.len);
    for (size_t i = 0; i < data.len; i++) {
        flash.bytes[address + i] &= ((const uint8_t *)data.buf)[i]; // only erasing sets a bit
    }
    save(address, data.len);
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(device_write_obj, 4, 4, device_write);

static mp_obj_t device_ioctl(mp_obj_t self, mp_obj_t request, mp_obj_t sector) {
    switch (mp_obj_get_int(request)) {
    case MP_BLOCKDEV_IOCTL_BLOCK_COUNT:
        return MP_OBJ_NEW_SMALL_INT(SECTORS);
    case MP_BLOCKDEV_IOCTL_BLOCK_SIZE:
        return MP_OBJ_NEW_SMALL_INT(SECTOR_BYTES);
    case MP_BLOCKDEV_IOCTL_BLOCK_ERASE: {
        size_t address = address_of(sector, MP_OBJ_NEW_SMALL_INT(0), SECTOR_BYTES);
        memset(flash.bytes + address, 0xFF, SECTOR_BYTES);
        save(address, SECTOR_BYTES);
        return MP_OBJ_NEW_SMALL_INT(0);
    }
    default:
        return mp_const_none;
    }
}
static MP_DEFINE_CONST_FUN_OBJ_3(device_ioctl_obj, device_ioctl);

static const mp_rom_map_elem_t device_methods_table[] = {
    {MP_ROM_QSTR(MP_QSTR_ioctl), MP_ROM_PTR(&device_ioctl_obj)},
    {MP_ROM_QSTR(MP_QSTR_readblocks), MP_ROM_PTR(&device_read_obj)},
    {MP_ROM_QSTR(MP_QSTR_writeblocks), MP_ROM_PTR(&device_write_obj)},
};
static MP_DEFINE_CONST_DICT(device_methods, device_methods_table);
static MP_DEFINE_CONST_OBJ_TYPE(device_type, MP_QSTR_Flash, MP_TYPE_FLAG_NONE, locals_dict,
                                &device_methods);
static const mp_obj_base_t device = {&device_type};

void flash_mount(void) {
    mp_obj_t littlefs = MP_OBJ_FROM_PTR(&mp_type_vfs_lfs2);
    nlr_buf_t failure;
    if (nlr_push(&failure) != 0) {
        refuse_image();
    }
    if (!formatted) {
        mp_call_function_1(mp_load_attr(littlefs, MP_QSTR_mkfs), MP_OBJ_FROM_PTR(&device));
        // Saved in one write, so that an image is never left half formatted.
        formatted = true;
        save(0, SUPERBLOCK_BYTES);
    }
    mp_obj_t root = MP_OBJ_NEW_QSTR(MP_QSTR__slash_);
    mp_obj_t filesystem = mp_call_function_1(littlefs, MP_OBJ_FROM_PTR(&device));
    mp_call_function_2(MP_OBJ_FROM_PTR(&mp_vfs_mount_obj), filesystem, root);
    nlr_pop();
}

static void copy(int source, const char *host_path, mp_obj_t name) {
    static char chunk[SECTOR_BYTES];
    mp_obj_t file =
        mp_call_function_2(MP_OBJ_FROM_PTR(&mp_vfs_open_obj), name, MP_OBJ_NEW_QSTR(MP_QSTR_wb));
    int count;
    while ((count = checked(linux_read_all(source, chunk, sizeof chunk), "read", host_path))) {
        mp_stream_write(file, chunk, count, MP_STREAM_RW_WRITE);
    }
    mp_stream_close(file);
}

static void make_folders(const char *name) {
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        mp_obj_t folder = mp_obj_new_str(name, slash - name);
        if (mp_vfs_import_stat(mp_obj_str_get_str(folder)) == MP_IMPORT_STAT_NO_EXIST) {
            mp_vfs_mkdir(folder);
        }
    }
}

void flash_put(const char *host_path, const char *name) {
    int source = checked(LINUX(SYS_OPEN, host_path, LINUX_O_RDONLY), "read", host_path);
    checked(LINUX(SYS_READ, source, &source, 0), "read", host_path); // a folder fails here
    mp_obj_t partial = mp_obj_new_str_from_cstr(".put");
    nlr_buf_t failure;
    if (nlr_push(&failure) != 0) {
        if (mp_vfs_import_stat(".put") == MP_IMPORT_STAT_FILE) {
            mp_vfs_remove(partial);
        }
        fail("cannot put %s on the board: its %d KB of flash are full, or the name is not usable",
             host_path, FLASH_BYTES / 1024);
    }
    make_folders(name);
    copy(source, host_path, partial);
    mp_vfs_rename(partial, mp_obj_new_str_from_cstr(name));
    nlr_pop();
    LINUX(SYS_CLOSE, source);
}
