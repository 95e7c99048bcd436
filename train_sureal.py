"""Equivalent to `drone-nav train`: python train_sureal.py [CONFIG] [KEY=VALUE]... --out DIR"""

import sys

from drone_nav.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
