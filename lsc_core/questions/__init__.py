"""The rest of a study: groups, axes, who had a sense first, and checking by hand."""
