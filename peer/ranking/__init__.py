"""The ranking stages that run on the asker's own peer."""
