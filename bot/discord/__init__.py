"""The Discord front end: each handler parses, makes one call on a server, and words the answer."""
