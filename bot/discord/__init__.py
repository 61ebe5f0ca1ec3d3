"""The Discord front end: each handler checks, makes one call to the brain, and replies."""
