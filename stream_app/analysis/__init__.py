"""What a log holds, and the process file that it suggests."""
