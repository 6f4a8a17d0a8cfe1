"""What lets numba compile plain, annotated Python over tables."""
