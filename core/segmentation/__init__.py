"""Mean shift on a picture's pixels.

On colour alone, `api` pools like colours and hands them to the engine. With position, `joint_shift` moves the pixels in
place and colour at once, and `regions` joins neighbouring pixels whose modes are alike into segments.
"""

from .api import segment
