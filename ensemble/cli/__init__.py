"""The `ensemble` command, a file a subcommand."""
