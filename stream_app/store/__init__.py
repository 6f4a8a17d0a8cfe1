"""Where cases wait between batches: memory or Redis."""
