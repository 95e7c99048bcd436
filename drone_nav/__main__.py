"""`python -m drone_nav`."""

from drone_nav.cli.main import main

if __name__ == "__main__":
    main()
