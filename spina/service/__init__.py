"""Starts the peer at login, with a launcher that opens the app. One module for each system's service manager."""
