"""Checks that the built-in plugins pass, and that anyone's should."""

from studio.testing.recognisers import RECOGNISER_CHECKS, check_recogniser
from studio.testing.sensors import check_sensor

__all__ = ["RECOGNISER_CHECKS", "check_recogniser", "check_sensor"]
