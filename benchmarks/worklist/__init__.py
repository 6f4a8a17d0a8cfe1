"""The worklist among a million open cases, and what its readers and the metrics cost the stream."""
