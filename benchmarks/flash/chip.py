"""Linking a model for a Cortex-M4F or an Arduino Uno, and running it on an emulated one."""

import re
import subprocess
from typing import NamedTuple

import numpy as np

GCC = (
    *("arm-none-eabi-gcc", "-std=c99", "-Os", "-mthumb", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16"),
    *("-mfloat-abi=hard", "-ffunction-sections", "-fdata-sections", "-nostartfiles"),
    *("--specs=nano.specs", "-Wl,--gc-sections"),
)

# Turns the FPU on, sends each row's class through semihosting, and exits.
_FIRMWARE = """
#include "%(model)s"
static const union { uint32_t bits[%(cells)d]; float values[%(cells)d]; } rows = {{%(bits)s}};
static void host(int operation, const void *argument)
{
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
void reset(void)
{
    int i;
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
    __asm__ volatile("dsb; isb");
    for (i = 0; i < %(cells)d; i += %(columns)d) {
        char label = (char)('0' + %(name)s_predict(rows.values + i, 0));
        host(3, &label);
    }
    host(0x18, (const void *)0x20026);
}
__attribute__((section(".vectors"), used))
static void (*const vectors[])(void) = {(void (*)(void))0x20010000, reset};
"""
_MEMORY = "SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } }"

# Sends each row's class to the serial port, and halts. It is C++, as a sketch is.
_SKETCH = """
#include <avr/sleep.h>
#include "%(model)s"
static const uint32_t rows[] PROGMEM = {%(bits)s};
static void send(char letter)
{
    while (!(UCSR0A & 1 << UDRE0)) {}
    UDR0 = letter;
}
int main(void)
{
    float row[%(columns)d];
    UCSR0B = 1 << TXEN0;
    for (unsigned i = 0; i < %(cells)d; i += %(columns)d) {
        memcpy_P(row, rows + i, sizeof row);
        send('=');
        send('0' + %(name)s_predict(row, 0));
        send('\\n');
    }
    sleep_enable();
    sleep_cpu();
}
"""


class Linked(NamedTuple):
    flash: int
    stack: int  # The sum of the file's frames, which is the deepest call if they form a chain.
    foreign: list[str]  # The routines that came from a library.


def link(source, *flags):
    """Link `source` from its entry point NAME_predict, as the docs do."""
    name, elf = source.stem, source.with_suffix(".elf")
    _run(*GCC, f"-Wl,-e,{name}_predict", "-fstack-usage", source, "-o", elf, *flags)
    text, data = map(int, _run("arm-none-eabi-size", elf).splitlines()[1].split()[:2])
    functions = re.findall(r" FUNC .* (\S+)", _run("arm-none-eabi-readelf", "-sW", elf))
    usage = source.with_name(f"{elf.name}-{name}.su").read_text()
    frames = re.findall(r":([\w.]+)\t(\d+)", usage)
    stack = sum(int(size) for function, size in frames if function in functions)
    return Linked(text + data, stack, [each for each in functions if not each.startswith(name)])


def emulate(source, rows):
    """The class codes that the compact file gives these rows on QEMU's MPS2 board."""
    main, memory, elf, out = (
        source.with_name(name) for name in ("firmware.c", "memory.ld", "firmware.elf", "labels")
    )
    bits = ",".join(map(str, rows.astype(np.float32).ravel().view(np.uint32)))
    sizes = {"cells": rows.size, "columns": rows.shape[1]}
    main.write_text(_FIRMWARE % {"model": source.name, "name": source.stem, "bits": bits, **sizes})
    memory.write_text(_MEMORY)
    _run(*GCC, "-Wl,-e,reset", "-T", memory, main, "-o", elf)
    _run(
        *("qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-nic", "none"),
        *("-chardev", f"file,id=out,path={out}", "-semihosting-config", "enable=on,chardev=out"),
        *("-kernel", elf),
    )
    return np.frombuffer(out.read_bytes(), np.uint8) - ord("0")


def emulate_uno(source, rows):
    """The class codes on simavr's ATmega328P, and the bytes of RAM that the program's data take."""
    sketch, elf = source.with_name("sketch.cpp"), source.with_name("sketch.elf")
    bits = ",".join(map(hex, rows.astype(np.float32).ravel().view(np.uint32)))
    sizes = {"cells": rows.size, "columns": rows.shape[1]}
    sketch.write_text(_SKETCH % {"model": source.name, "name": source.stem, "bits": bits, **sizes})
    _run(
        "avr-g++", "-mmcu=atmega328p", "-std=gnu++11", "-Os", "-Wall", "-Werror", sketch, "-o", elf
    )
    data, bss = map(int, _run("avr-size", elf).splitlines()[1].split()[1:3])
    command = ["simavr", "-m", "atmega328p", "-f", "16000000", elf]
    sent = subprocess.run(command, capture_output=True, text=True, timeout=300).stderr
    return np.array(re.findall(r"=(\d)", sent), dtype=int), data + bss


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout
