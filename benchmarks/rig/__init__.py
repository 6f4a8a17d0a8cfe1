"""What the benchmarks that run real workers share. They need Linux, for /proc."""
