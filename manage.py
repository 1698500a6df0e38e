#!/usr/bin/env python
"""Django's own commands, on this instance's servers."""

import sys

from django.core.management import execute_from_command_line

from corpmem import instance
from foundation.errors import CorpmemError

if __name__ == "__main__":
    try:
        with instance.opened(migrate=False):
            execute_from_command_line(sys.argv)
    except CorpmemError as error:
        sys.exit(str(error))
