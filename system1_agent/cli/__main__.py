"""`python -m system1_agent.cli` is the `system1` command, wherever that is installed."""

import sys

from .main import main

sys.exit(main())
