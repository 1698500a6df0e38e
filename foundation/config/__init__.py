"""`instance.yaml`: its schema, and the configuration in force."""

from foundation.config.loading import config_path, current, load, problem
from foundation.config.schema import Config

__all__ = ["Config", "config_path", "current", "load", "problem"]
