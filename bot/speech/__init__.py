"""Pure functions of what a channel may see: say, reply, score, look up, quiz."""
