"""What runs notebooks from outside: the `lsc` command, papermill and sweeps."""
