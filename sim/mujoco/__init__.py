"""The MuJoCo simulator: a held-out target domain with its own renderer and dynamics.

It measures transfer, so its appearance is fixed. Anyone who designs the training randomisation
should not read the rest of this docstring or the `lab` module, and should not view its frames.

The arena stands in an indoor robotics lab. The floor is grey foam mats of uneven shade, with seams,
scuffs and tape, on beige linoleum. The fences are painted boards between metal posts. Beyond them
are off-white walls with posters, desks with monitors, shelves of coloured bins, cabinets and
cartons. A ceiling lamp casts shadows, and a window provides fill light. Landmarks are smooth-shaded
and mottled, and lakes are blue sheeting.

The lab is the same in every flight. The flight's seed samples each landmark's scale and palette,
the lamp's position, intensity and colour temperature, the camera mounting error, and the dynamics.
"""
