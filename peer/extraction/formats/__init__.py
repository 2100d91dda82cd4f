"""One module per family of formats. A reader takes a `Source` and yields contents and skips."""
