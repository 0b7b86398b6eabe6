// Runs on this computer: `avr_simulator CHIP PROGRAM`. It prints what the program writes to OUTPUT,
// and the cycles between each pair of writes to MARK.
#include <inttypes.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>

enum { MARK = 0xf0, OUTPUT = 0xf1 };

static void on_write(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused) {
    static avr_cycle_count_t start;
    (void)unused;
    if (address == OUTPUT) {
        putchar(value);
    } else if (start) {
        printf("%" PRIx64, avr->cycle - start);
        start = 0;
    } else {
        start = avr->cycle;
    }
}

static void log_errors(avr_t *avr, const int level, const char *format, va_list arguments) {
    (void)avr;
    if (level == LOG_ERROR) {
        vfprintf(stderr, format, arguments);
    }
}

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    avr_global_logger_set(log_errors);
    avr_t *avr = count == 3 ? avr_make_mcu_by_name(arguments[1]) : NULL;
    if (!avr || avr_init(avr) || elf_read_firmware(arguments[2], &firmware)) {
        return 2;
    }
    avr_load_firmware(avr, &firmware);
    avr_register_io_write(avr, MARK, on_write, NULL);
    avr_register_io_write(avr, OUTPUT, on_write, NULL);
    avr->run_cycle_limit = 100000; // instructions run in batches, as no peripheral needs attention
    int state;
    do {
        state = avr_run(avr);
    } while (state != cpu_Done && state != cpu_Crashed);
    return state == cpu_Crashed;
}
