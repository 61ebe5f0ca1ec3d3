"""One server's index, as a cache of the store: opened, kept up to date, and merged."""
