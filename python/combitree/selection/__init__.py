"""One option for each region, from a table of losses."""
