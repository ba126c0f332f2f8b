"""python -m smallwits COMMAND: the same as `smallwits COMMAND`."""

from smallwits.cli import main

if __name__ == "__main__":
    main()
