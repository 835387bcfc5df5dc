"""What a notebook calls from inside: its settings, its display and its output folder."""
