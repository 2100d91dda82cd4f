"""One module for each subcommand of `spina`, exposing it as `command`."""
