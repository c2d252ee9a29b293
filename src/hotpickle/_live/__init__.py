"""Profiles code in this process: what `profile()` and the magics are made of."""
