"""Records, anchors and log entries as values, and their text. No files, no clock."""
