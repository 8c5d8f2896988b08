"""Reading a run, and showing it. See docs/results.md."""
