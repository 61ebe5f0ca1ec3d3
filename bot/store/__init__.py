"""The SQLite file, which is the only truth. All SQL is in this package.

`Database` runs plain functions in aiosqlite's thread, a whole transaction at a time. Most of them
take a `Transaction`: one guild's rows, and a record of what the transaction did to its chain.
"""
