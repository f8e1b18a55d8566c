"""Error for a number of bytes of flash, on a Cortex-M4F."""
