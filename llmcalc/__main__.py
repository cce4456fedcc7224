import sys

from llmcalc.cli import main

sys.exit(main())
