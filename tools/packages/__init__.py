"""Builds the wheels and the archive, for `./run package`."""
