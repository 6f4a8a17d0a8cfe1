"""What the worker is compared with. Each module is a program, run in a process of its own."""
