"""Files -> `Cohort`. `load.py` runs these steps, and each hands a `Reading` to the next.

1. `sources.py` recognises the source; `named.py` lists the cohorts known by name.
2. `text/` unpacks and decodes it, and splits it into a grid of cells.
3. `formats/` reads each known format by its own rules, and `table/` any other table.
4. `companions.py` adds the platform and the sample sheet.
5. `probes/` tells possible markers from controls and from other features.
6. `sheet/` finds the classes, the patients and the follow-up.
7. `scale/` settles the scale and the references, and `preparing.py` normalises.

`headings.py` holds the headings that several steps know, and `limits.py` the limits of size.
`accounts.py` then says what became of each row and column. Where evidence is lacking, a step
raises an `InputError` that names the option to give.
"""
