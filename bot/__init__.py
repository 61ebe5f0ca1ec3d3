"""A Discord bot that learns a server's chat as a Markov chain and says something new."""
