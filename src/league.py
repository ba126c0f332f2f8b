"""python -m src.league: the checkout's `smallwits league`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))  # This checkout, never an installed copy.
    from smallwits.cli import main

    main("league")
