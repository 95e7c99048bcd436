"""Reader of the LANI corpus, in the file formats of its authors' drif and ciff repositories.

Positions are in the layouts' "config" units until an episode is created: X east and Z north, from
0 to 1000. Seen from above that is this project's frame, so no axis is flipped.
"""
