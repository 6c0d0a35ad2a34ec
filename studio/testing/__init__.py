"""Conformance checks that built-in and third-party plugins pass."""
