"""How good the default model is on the public logs. See docs/accuracy.md."""
