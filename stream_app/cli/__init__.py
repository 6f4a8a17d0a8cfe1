"""One thin module per command. Heavy imports happen on use, to keep `--help` quick."""
