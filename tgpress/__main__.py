"""`python -m tgpress`."""

from tgpress.cli import main

if __name__ == "__main__":
    main(prog_name="tgpress")
