"""The parts that garments are made of, one to a file.

Lengths are in centimetres, and a level is a height above the floor. Points are complex numbers. A
part is drawn as seen from the front, with x from the centre line towards the wearer's left. A part
that comes in a pair is drafted for the left side, and mirrored.

A constant that is marked as GarmentCode's has that project's value, so that its designs keep their
shapes. The other constants, and the proportions in the formulas, were set by inspection or to
reproduce GarmentCode's panels.
"""
