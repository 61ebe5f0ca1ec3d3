"""A guild's verbs. It keeps the store and the in-memory index in step.

A front end gets a `Guild` from the `Brain`, and then makes one call: `write` or `read` with a
function of `bot.store`, or `think` with one of `speech`, `letters`, `scoring`, `lookup` or `quiz`.
"""
