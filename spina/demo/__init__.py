"""A small real network on this machine, to try SPINA on and to test a system with."""
